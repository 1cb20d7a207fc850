//! The validation layer's synchronisation checks: whole frames pass them, and barriers that are left out fail them.

use ash::vk::{self, Format, ImageLayout as Layout};
use glam::{DVec3, UVec2};

use super::paths::Path;
use super::resident::{crowd, view_of};
use crate::geometry::{PixelRect, Plane};
use crate::gpu::{
    Batch, Binding, Bindings, Buffer, Image, Load, Memory, Owned, RenderPass, Span, Usage, compute_pipeline,
};
use crate::picking::{Drawing, Ids, Presenter};
use crate::query::Query;
use crate::render::Style;
use crate::scene::Node;
use crate::support::device;
use crate::support::paper::ball;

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
    assert!(
        with == 0 && (without > 0 || !has_current_layer()),
        "{without} and {with}"
    );
}

/// Older layers follow neither dynamic rendering nor shaders. That is why scripts/drivers fetches a newer one.
fn has_current_layer() -> bool {
    // SAFETY: the system's loader is trusted.
    let layers = unsafe { ash::Entry::load().unwrap().enumerate_instance_layer_properties() }.unwrap();
    let layer = layers
        .iter()
        .find(|layer| layer.layer_name_as_c_str() == Ok(c"VK_LAYER_KHRONOS_validation"))
        .unwrap();
    vk::api_version_minor(layer.spec_version) >= 4
}

#[test]
fn a_barrier_that_is_left_out_after_a_compute_shader_is_heard_by_a_current_layer() {
    let source = "@group(0) @binding(0) var<storage, read_write> word: u32;
        @compute @workgroup_size(1) fn compute() { word = 1u; }";
    let module = naga::front::wgsl::parse_str(source).unwrap();
    let mut validator = naga::valid::Validator::new(Default::default(), Default::default());
    let info = validator.validate(&module).unwrap();
    let words = naga::back::spv::write_vec(&module, &info, &Default::default(), None).unwrap();

    let [without, with] = hazards(|batch, buffer, _, barrier| {
        let device = batch.device.clone();
        let set_layout = Owned::of(&device, &[vk::DescriptorType::STORAGE_BUFFER]).unwrap();
        let set_layouts = [set_layout.raw];
        let layout = Owned::new(
            &device,
            &vk::PipelineLayoutCreateInfo::default().set_layouts(&set_layouts),
        )
        .unwrap();
        let pipeline = compute_pipeline(&device, layout.raw, &words).unwrap();
        let bindings = Bindings::new(&device, &[Binding::Storage(buffer.raw(), 64)]).unwrap();
        let (command, compute) = (batch.command(), vk::PipelineBindPoint::COMPUTE);
        // SAFETY: the batch is recording, and keeps all of these alive.
        unsafe {
            device.raw.cmd_bind_pipeline(command, compute, pipeline.raw);
            device
                .raw
                .cmd_bind_descriptor_sets(command, compute, layout.raw, 0, &[bindings.raw], &[]);
            device.raw.cmd_dispatch(command, 1, 1, 1);
        }
        if barrier {
            batch.barrier();
        }
        batch.clear(buffer, 64);
        batch.keep((set_layout, layout, pipeline, bindings));
    });
    assert!(
        with == 0 && (without > 0 || !has_current_layer()),
        "{without} and {with}"
    );
}

/// Frames follow each other without waiting, as the viewer's do, with every effect on and picks in between.
#[test]
fn whole_frames_have_no_hazard_on_any_path() {
    for path in Path::ALL {
        let mut picker = device::picker();
        path.force(&mut picker);
        let mut scene = crowd(DVec3::ZERO);
        let glass = scene.add(None, ball("glass", 2.0, [0.0; 3]).opacity(0.5)).unwrap();
        let device = picker.ids.renderer.queue.device.clone();
        let picture = Buffer::new(
            &device,
            4 * view_of(DVec3::ZERO, 0.0, 1.0).rect.area() as u64,
            Memory::Download,
        )
        .unwrap();
        let mut presenter = Presenter::default();
        for (frame, angle) in [0.0, 0.01, 0.02, 2.0, 2.01, 2.02].into_iter().enumerate() {
            match frame {
                1 => scene.translate(glass, DVec3::X).unwrap(),
                2 => {
                    _ = scene
                        .add(
                            None,
                            Node::default().shape(crate::scene::Shape::cuboid([3.0; 3]).unwrap()),
                        )
                        .unwrap()
                }
                4 => {
                    let plane = Plane {
                        normal: DVec3::X,
                        offset: 0.5,
                    };
                    scene.set_sections(&[plane]).unwrap();
                    scene.set_caps(true).unwrap();
                }
                _ => {}
            }
            let view = view_of(DVec3::ZERO, angle, 16.0);
            let ticket = picker.request_query(&scene, &view, Query::at([120, 90])).unwrap();
            let outlined: Vec<_> = scene.items_under(glass).map(|(id, item)| (id, item.clone())).collect();
            let style = Style::default().antialias(frame % 2 == 0).wireframe(frame == 3);
            let drawing = Drawing {
                color: Some(style.shadows(true).edges(true).occlusion(true).eye_dome(true)),
                ids: Ids::Stale,
                outlined: Some(&outlined),
                hands_over_ids: frame % 3 != 0,
                download: Some(&picture),
                marks: &[],
            };
            presenter.draw(&mut picker.ids, scene.world(), &view, &drawing).unwrap();
            picker.poll(&ticket).unwrap();
        }
        device.drain();
        assert_eq!(*picker.1.0.lock().unwrap(), [""; 0], "{path:?}");
    }
}
