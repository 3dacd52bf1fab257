use heapgrok::stack::StackShape;

fn shaped(shape: &StackShape, frames: &str) -> Vec<(String, u64)> {
    let merged = shape.apply(frames.split(' '), |a, b| a == b);
    merged.iter().map(|merged| (merged.frame.to_owned(), merged.repeats)).collect()
}

#[test]
fn merging_is_valgrinds() {
    let vectors: Vec<_> =
        include_str!("recursive-merge.tsv").lines().filter(|line| !line.starts_with('#')).skip(1).collect();
    assert_eq!(vectors.len(), 112);
    for vector in vectors {
        let [_, _, distance, depth, input, expected] = vector.split('\t').collect::<Vec<_>>()[..] else {
            panic!("{vector}")
        };
        let shape = StackShape { skip: 0, merge_recursive_frames: distance.parse().ok(), depth: depth.parse().ok() };
        let frames: Vec<_> = shaped(&shape, input).into_iter().map(|(frame, _)| frame).collect();
        assert_eq!(frames.join(" "), expected, "{vector}");
    }
}

#[test]
fn skipping_comes_first_and_a_merged_frame_counts_its_repeats() {
    let shape = StackShape { skip: 1, merge_recursive_frames: Some(2), depth: Some(2) };
    assert_eq!(shaped(&shape, "A L A B A B A M"), [("L".to_owned(), 1), ("A".to_owned(), 3)]);
}
