//! Cutting a stack down to what tells it from others: skip, then merge recursion, then limit the depth.

/// Valgrind's limit.
pub const MAX_MERGE_DISTANCE: usize = 500;

#[derive(Clone, Debug, Default, PartialEq, Eq, clap::Args)]
#[command(next_help_heading = "Shaping stacks")]
pub struct StackShape {
    /// Leave out this many of the innermost frames
    #[arg(long, value_name = "N", default_value_t = 0)]
    pub skip: usize,
    /// Merge cycles of up to N frames, as Valgrind does; 0 merges none [default: only in a runaway recursion]
    #[arg(long, value_name = "N", value_parser = parse_merge_distance)]
    pub merge_recursive_frames: Option<usize>,
    /// Keep this many frames, counted after merging
    #[arg(long, value_name = "N")]
    pub depth: Option<usize>,
}

/// A frame that stands for `repeats` frames at its call site.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Merged<T> {
    pub frame: T,
    pub repeats: u64,
}

fn parse_merge_distance(text: &str) -> Result<usize, String> {
    let distance = text.parse().ok().filter(|&distance| distance <= MAX_MERGE_DISTANCE);
    distance.ok_or_else(|| format!("give a number from 0 to {MAX_MERGE_DISTANCE}"))
}

impl StackShape {
    /// `frames` come innermost first. A frame at the same call site as one of the last N kept closes a cycle: the
    /// older frame counts it, and all that was kept after the older one goes.
    pub fn apply<T>(&self, frames: impl IntoIterator<Item = T>, same_site: impl Fn(&T, &T) -> bool) -> Vec<Merged<T>> {
        let distance = self.merge_recursive_frames.unwrap_or(0);
        let mut kept: Vec<Merged<T>> = Vec::new();
        for frame in frames.into_iter().skip(self.skip) {
            match kept.iter().rev().take(distance).position(|older| same_site(&older.frame, &frame)) {
                Some(back) => {
                    let older = kept.len() - 1 - back;
                    kept.truncate(older + 1);
                    kept[older].repeats += 1;
                }
                None => kept.push(Merged { frame, repeats: 1 }),
            }
        }
        kept.truncate(self.depth.unwrap_or(usize::MAX));
        kept
    }
}
