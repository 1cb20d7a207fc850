//! The control: the layer's synchronisation checks are on, and heard.

use ash::vk::{self, Format, ImageLayout as Layout};
use glam::UVec2;

use crate::geometry::PixelRect;
use crate::gpu::{Batch, Buffer, Image, Load, Memory, RenderPass, Span, Usage};
use crate::support::device;

/// How many hazards the layer reports for some commands, without and with their barrier.
fn hazards(record: impl Fn(&mut Batch, &Buffer, &Image, bool)) -> [usize; 2] {
    [false, true].map(|barrier| {
        let mut picker = device::picker();
        let device = picker.ids.renderer.queue.device.clone();
        let buffer = Buffer::new(&device, 64, Memory::Device).unwrap();
        let image = Image::target(&device, UVec2::splat(4), Format::R8G8B8A8_UNORM).unwrap();
        let submitted = picker.ids.submit(|_, batch| {
            record(batch, &buffer, &image, barrier);
            Ok(())
        });
        submitted.unwrap();
        device.drain();
        let mut heard = picker.1.0.lock().unwrap();
        heard
            .extract_if(.., |message| message.to_lowercase().contains("hazard"))
            .count()
    })
}

#[test]
fn a_barrier_that_is_left_out_between_copies_is_heard() {
    let [without, with] = hazards(|batch, buffer, _, barrier| {
        let span = Span {
            buffer: buffer.raw(),
            ..Span::default()
        };
        batch.upload(&[1; 64], span).unwrap();
        if barrier {
            batch.barrier();
        }
        batch.upload(&[2; 64], span).unwrap();
    });
    assert!(without > 0 && with == 0);
}

#[test]
fn a_barrier_that_is_left_out_after_drawing_is_heard_by_a_current_layer() {
    let [without, with] = hazards(|batch, buffer, image, barrier| {
        let (whole, readable) = (PixelRect::of_size([4, 4]), Layout::TRANSFER_SRC_OPTIMAL);
        batch.transition(&[image.raw], Usage::Undefined, Usage::Attachment);
        batch.pass(&RenderPass::over(&[image.raw], whole, Load::Clear), || {});
        if barrier {
            batch.transition(&[image.raw], Usage::Attachment, Usage::CopySource);
        } else {
            let change = vk::ImageMemoryBarrier::default()
                .image(image.raw.image)
                .subresource_range(image.raw.whole());
            let change = change
                .old_layout(image.raw.drawing_layout())
                .new_layout(readable)
                .dst_access_mask(vk::AccessFlags::TRANSFER_READ);
            let (nothing, copy) = (vk::PipelineStageFlags::TOP_OF_PIPE, vk::PipelineStageFlags::TRANSFER);
            // SAFETY: it changes the layout, but on purpose waits for nothing. The result is never read.
            unsafe {
                batch.device.raw.cmd_pipeline_barrier(
                    batch.command(),
                    nothing,
                    copy,
                    Default::default(),
                    &[],
                    &[],
                    &[change],
                )
            };
        }
        batch.download(image.raw, whole, buffer);
    });
    // SAFETY: the system's loader is trusted.
    let layers = unsafe { ash::Entry::load().unwrap().enumerate_instance_layer_properties() }.unwrap();
    let layer = layers
        .iter()
        .find(|layer| layer.layer_name_as_c_str() == Ok(c"VK_LAYER_KHRONOS_validation"))
        .unwrap();
    // Older layers don't follow dynamic rendering, which is why scripts/drivers fetches a newer one.
    assert!(
        with == 0 && (without > 0 || vk::api_version_minor(layer.spec_version) < 4),
        "{without} and {with}"
    );
}
