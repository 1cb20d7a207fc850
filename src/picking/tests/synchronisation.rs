//! The control: the layer's synchronisation checks are on, and heard.

use ash::vk::{Format, ImageLayout};
use glam::UVec2;

use crate::geometry::PixelRect;
use crate::gpu::{Batch, Buffer, Image, Memory, Span};
use crate::support::device;

/// How many hazards the layer reports for two commands, without and with a barrier between them.
fn hazards(command: impl Fn(&mut Batch, &Buffer, &Image)) -> [usize; 2] {
    [false, true].map(|barrier| {
        let mut picker = device::picker();
        let device = picker.renderer.queue.device.clone();
        let (buffer, image) = (Buffer::new(&device, 64, Memory::Device).unwrap(), Image::target(&device, UVec2::splat(4), Format::R8G8B8A8_UNORM).unwrap());
        // A layer may answer a hazard by failing the submit.
        _ = picker.submit(|_, batch| {
            batch.transition(&[image.raw], Some(ImageLayout::UNDEFINED), None);
            command(batch, &buffer, &image);
            barrier.then(|| batch.transition(&[], None, None));
            command(batch, &buffer, &image);
            Ok(())
        });
        device.drain();
        let mut heard = picker.1.0.lock().unwrap();
        heard.extract_if(.., |message| message.to_lowercase().contains("hazard")).count()
    })
}

#[test]
fn a_barrier_that_is_left_out_is_heard() {
    let copy = |batch: &mut Batch, buffer: &Buffer, _: &Image| batch.upload(&[1; 64], Span { buffer: buffer.raw(), ..Span::default() }).unwrap();
    assert!(matches!(hazards(copy), [(1..), 0]));

    // SAFETY: the system's loader is trusted.
    let layers = unsafe { ash::Entry::load().unwrap().enumerate_instance_layer_properties() }.unwrap();
    let layer = layers.iter().find(|layer| layer.layer_name_as_c_str() == Ok(c"VK_LAYER_KHRONOS_validation")).unwrap();
    let whole = PixelRect::of_size([4, 4]);
    let [without, with] = hazards(|batch, _, image| batch.pass(&[image.raw], whole, whole, true, || {}));
    // Older layers don't follow dynamic rendering, which is why scripts/drivers fetches a newer one.
    assert!(with == 0 && (without > 0 || ash::vk::api_version_minor(layer.spec_version) < 4));
}
