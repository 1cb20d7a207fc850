//! Vertex colours, whose range may be 0 to 1, 0 to 255 or 0 to 65,535. The range is inferred from the whole file, since
//! a dark colour in one range is a bright colour in another.

use crate::scene::Numbers;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Written {
    AsIntegers,
    AsAnyNumber,
}

/// The red, green and blue channels, with one number for each vertex. NaN marks a vertex without a colour, which
/// becomes white.
#[derive(Default)]
pub(crate) struct Channels(pub [Numbers; 3]);

impl Channels {
    pub fn len(&self) -> usize {
        self.0[0].len()
    }

    #[inline]
    pub fn push(&mut self, color: [f64; 3]) {
        for (channel, part) in self.0.iter_mut().zip(color) {
            channel.push(part);
        }
    }

    pub fn greatest(&self) -> f64 {
        self.0.iter().flat_map(Numbers::iter).fold(0.0, f64::max)
    }

    pub fn to_colors(&self, written: Written) -> Vec<[u8; 4]> {
        /// How far values may exceed a range and still count as in it. Scanners and filters overshoot a little.
        const OVERSHOOT: f64 = 1.5;
        let greatest = self.greatest();
        let scale = if written == Written::AsAnyNumber && greatest < OVERSHOOT {
            255.0
        } else if greatest < OVERSHOOT * 255.0 {
            1.0
        } else {
            255.0 / 65_535.0
        };
        let byte = |part: f64| {
            if part.is_nan() {
                u8::MAX
            } else {
                (part * scale + 0.5) as u8
            }
        };
        let color = |vertex| {
            let [red, green, blue] = self.0.each_ref().map(|channel| byte(channel.get(vertex)));
            [red, green, blue, u8::MAX]
        };
        (0..self.len()).map(color).collect()
    }
}
