//! A progress bar on standard error, for work that takes a while.

use std::ops::ControlFlow;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};

use crate::measure::Progress;

/// Work that is quicker than this shows no bar, which would only flicker.
const DELAY: Duration = Duration::from_millis(200);
/// The bar counts in whole steps. This is more steps than any terminal has columns.
const STEPS: u64 = 1000;

/// Runs `work`, which reports the fraction that is done, under a bar with this label.
pub fn shown<T>(label: &'static str, work: impl FnOnce(&(dyn Fn(f32) + Sync)) -> T) -> T {
    let style = ProgressStyle::with_template("{msg} {wide_bar} {percent}%").expect("the template is valid");
    let bar = ProgressBar::new(STEPS).with_style(style).with_message(label);
    let result = work(&|fraction| {
        if bar.elapsed() > DELAY {
            bar.set_position((fraction * STEPS as f32) as u64);
        }
    });
    bar.finish_and_clear();
    result
}

/// Runs work that could be stopped to its end, under a bar with this label.
pub fn to_the_end<T>(label: &'static str, work: impl FnOnce(Progress) -> Option<T>) -> T {
    let result = shown(label, |show| {
        work(&|fraction| {
            show(fraction);
            ControlFlow::Continue(())
        })
    });
    result.expect("nothing stops it")
}
