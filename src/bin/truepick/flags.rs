//! The flags that the commands share, and the scene and view that they make.

use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};
use truepick::glam::{DVec3, IVec2, UVec2};
use truepick::{Camera, Options, Picker, Plane, Scene, View};

use crate::failure::{Done, Failure, in_flag};
use crate::output::note;

/// So many numbers, with commas or spaces between them.
pub fn numbers<T: FromStr, const N: usize>(text: &str) -> Result<[T; N], String> {
    let words = text
        .split(|c: char| c == ',' || c.is_whitespace())
        .filter(|word| !word.is_empty());
    let parsed: Option<Vec<T>> = words.map(|word| word.parse().ok()).collect();
    let whole = if "0.5".parse::<T>().is_err() { "whole " } else { "" };
    parsed
        .and_then(|all| all.try_into().ok())
        .ok_or_else(|| format!("expected {N} {whole}numbers with commas between them"))
}

pub fn pixel(text: &str) -> Result<IVec2, String> {
    numbers(text).map(IVec2::from)
}

/// A pixel that must lie in the image.
pub fn inside(view: &View, pixel: IVec2) -> Result<UVec2, String> {
    let size = view.rect().size();
    let within = UVec2::try_from(pixel).ok().filter(|&pixel| view.rect().contains(pixel));
    within.ok_or_else(|| {
        format!(
            "pixel {},{} is outside the {}x{} image",
            pixel.x, pixel.y, size.x, size.y
        )
    })
}

fn size(text: &str) -> Result<UVec2, String> {
    let size = numbers(&text.replace(['x', 'X'], ","))
        .ok()
        .map(UVec2::from)
        .filter(|size| size.min_element() > 0);
    size.ok_or_else(|| "expected a width and a height above 0, such as 1280x720".into())
}

/// A path to write, which must have one of these extensions.
pub fn output(known: &'static [&str]) -> impl Fn(&str) -> Result<PathBuf, String> + Clone {
    move |text| {
        let fits = Path::new(text)
            .extension()
            .is_some_and(|extension| known.iter().any(|known| extension.eq_ignore_ascii_case(known)));
        if fits {
            Ok(text.into())
        } else {
            Err(format!("expected a file that ends in .{}", known.join(" or .")))
        }
    }
}

fn plane(text: &str) -> Result<Plane, String> {
    numbers(text).map(|[a, b, c, offset]| Plane {
        normal: DVec3::new(a, b, c),
        offset,
    })
}

#[derive(clap::Args)]
#[command(next_help_heading = "View")]
pub struct Setting {
    /// The image's size in physical pixels
    #[arg(long, value_name = "WxH", default_value = "1280x720", value_parser = size)]
    pub size: UVec2,
    /// A camera file [default: the scene's own camera, else one that frames it]
    #[arg(long, value_name = "FILE")]
    camera: Option<PathBuf>,
    /// Pose the first animation at this time
    #[arg(long, value_name = "SECONDS", allow_hyphen_values = true)]
    time: Option<f64>,
    /// A section plane that keeps Ax+By+Cz+D >= 0; up to six
    #[arg(long, value_name = "A,B,C,D", allow_hyphen_values = true, value_parser = plane)]
    clip: Vec<Plane>,
    /// Let picks pass through anything transparent
    #[arg(long)]
    skip_transparent: bool,
    /// A Vulkan device from `truepick devices` [default: the best]
    #[arg(long, value_name = "NAME|INDEX")]
    device: Option<String>,
    /// Turn on the Vulkan validation layer, and print its messages
    #[arg(long)]
    debug_vulkan: bool,
}

fn open(path: &Path) -> Done<Scene> {
    if path == "demo" {
        return Ok(Scene::demo());
    }
    let style = ProgressStyle::with_template("loading {wide_bar} {percent}%").expect("the template is valid");
    let bar = ProgressBar::new(1000).with_style(style);
    let scene = Scene::open_with_progress(path, |share| {
        if bar.elapsed() > Duration::from_millis(200) {
            bar.set_position((share * 1000.0) as u64);
        }
    });
    bar.finish_and_clear();
    let scene = scene?;
    scene
        .warnings()
        .iter()
        .for_each(|warning| note(&format!("warning: {warning}")));
    Ok(scene)
}

impl Setting {
    /// The files as one scene; the demo if there are none.
    pub fn scene(&self, paths: &[PathBuf]) -> Done<Scene> {
        let mut scene = paths.first().map_or_else(|| Ok(Scene::demo()), |path| open(path))?;
        for path in paths.iter().skip(1) {
            scene
                .try_merge(open(path)?)
                .map_err(|error| Failure::in_file(path, error))?;
            scene.set_camera(None);
        }
        if self.time.is_some() {
            scene.set_time(self.time).map_err(in_flag("--time"))?;
        }
        scene.set_sections(&self.clip).map_err(in_flag("--clip"))?;
        if self.skip_transparent {
            scene.set_skip_transparent(true);
        }
        Ok(scene)
    }

    pub fn camera(&self) -> Done<Option<Camera>> {
        Ok(self.camera.as_ref().map(Camera::open).transpose()?)
    }

    pub fn options(&self) -> Options {
        let options = self.device.iter().fold(Options::default(), Options::device);
        if self.debug_vulkan {
            options.validation(|message| note(&format!("Vulkan: {message}")))
        } else {
            options
        }
    }

    /// A picker on a device that can draw this size.
    pub fn picker(&self) -> Done<Picker> {
        let picker = Picker::new(self.options()).map_err(in_flag("--device"))?;
        let (device, size) = (picker.device(), self.size);
        if size.max_element() > device.max_image_size {
            let most = device.max_image_size;
            return Err(Failure::Input(format!(
                "--size: {}x{} is larger than {device} allows, {most} pixels a side",
                size.x, size.y
            )));
        }
        Ok(picker)
    }
}

/// One scene, seen through one camera.
#[derive(clap::Args)]
pub struct Shot {
    /// A scene file, a model file, or the word demo
    scene: PathBuf,
    #[command(flatten)]
    pub setting: Setting,
}

impl Shot {
    pub fn open(&self) -> Done<(Scene, View)> {
        let (camera, size) = (self.setting.camera()?, self.setting.size);
        let mut scene = self.setting.scene(std::slice::from_ref(&self.scene))?;
        let camera = camera.unwrap_or_else(|| scene.default_camera(size));
        // A scene that is saved would otherwise be framed anew around what was moved.
        scene.set_camera(scene.camera().or(Some(camera)));
        Ok((scene, camera.view(size)?))
    }
}
