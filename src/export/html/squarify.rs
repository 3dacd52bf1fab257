//! Divides a rectangle into boxes of given areas that are as near to squares as is easy (Bruls, Huizing and van Wijk).

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Rectangle {
    pub x: f64,
    pub y: f64,
    pub width: f64,
    pub height: f64,
}

impl Rectangle {
    pub fn area(self) -> f64 {
        self.width * self.height
    }
}

/// `areas` are positive, best largest first, and together no larger than `room`.
pub fn squarify(mut areas: &[f64], mut room: Rectangle) -> Vec<Rectangle> {
    let mut boxes = Vec::new();
    while !areas.is_empty() {
        let side = room.width.min(room.height);
        let thickness = |strip: &[f64]| strip.iter().sum::<f64>() / side;
        let worst_ratio = |count: usize| {
            let square = thickness(&areas[..count]).powi(2);
            areas[..count].iter().map(|area| (area / square).max(square / area)).fold(1.0, f64::max)
        };
        let count = (1..areas.len()).find(|&count| worst_ratio(count + 1) > worst_ratio(count)).unwrap_or(areas.len());
        let (strip, rest) = areas.split_at(count);
        let (thickness, is_upright, mut offset) = (thickness(strip), room.width >= room.height, 0.0);
        for length in strip.iter().map(|area| area / thickness) {
            boxes.push(match is_upright {
                true => Rectangle { x: room.x, y: room.y + offset, width: thickness, height: length },
                false => Rectangle { x: room.x + offset, y: room.y, width: length, height: thickness },
            });
            offset += length;
        }
        room = match is_upright {
            true => Rectangle { x: room.x + thickness, width: room.width - thickness, ..room },
            false => Rectangle { y: room.y + thickness, height: room.height - thickness, ..room },
        };
        areas = rest;
    }
    boxes
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn boxes_have_their_areas_and_fill_the_room() {
        let areas = [6.0, 6.0, 4.0, 3.0, 2.0, 2.0, 1.0];
        let boxes = squarify(&areas, Rectangle { x: 0.0, y: 0.0, width: 6.0, height: 4.0 });
        assert_eq!(boxes[1], Rectangle { x: 0.0, y: 2.0, width: 3.0, height: 2.0 });
        assert!(boxes.iter().zip(areas).all(|(placed, area)| (placed.area() - area).abs() < 1e-9));
        let last = boxes[6];
        assert!((last.x + last.width - 6.0).abs() < 1e-9 && (last.y + last.height - 4.0).abs() < 1e-9);
    }
}
