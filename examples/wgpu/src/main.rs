//! Picks, confirms and drags in a wgpu renderer, with no window. It fails on a wrong pick.

use truepick::glam::camera::rh::{proj, view};
use truepick::glam::{DVec2, Mat4, Vec3};
use truepick::{Api, DepthRange, Drag, DragMode, IdImage, Lent, LentIndices, LentVertices, Precision, Texel};
use truepick::{Reason, Verdict, View, Viewport};
use wgpu::util::{BufferInitDescriptor, DeviceExt};
use wgpu::{BufferUsages, PrimitiveTopology, TextureFormat, TextureUsages};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

const SIZE: [u32; 2] = [300, 200];
const BYTES_PER_ROW: u32 = (SIZE[0] * size_of::<Texel>() as u32).next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
const ID_FORMAT: TextureFormat = TextureFormat::Rgba32Uint;
const DEPTH_FORMAT: TextureFormat = TextureFormat::Depth32Float;

/// A tetrahedron's corners: each a position, and then texture coordinates.
type Vertex = [f32; 5];
const VERTICES: [Vertex; 4] = [
    [-1.0, 0.0, 1.0, 0.0, 0.0],
    [1.0, 0.0, 1.0, 1.0, 0.0],
    [0.0, 0.0, -1.0, 0.0, 1.0],
    [0.0, 1.5, 0.0, 1.0, 1.0],
];
const FACES: [u16; 12] = [0, 1, 3, 1, 2, 3, 2, 0, 3, 0, 2, 1];

/// Its id is its place in the list, plus one.
struct Thing {
    topology: PrimitiveTopology,
    indices: &'static [u16],
    at: Vec3,
}

impl Thing {
    /// The very buffers that were drawn, where they were drawn.
    fn lend(&self) -> Lent<'_> {
        let vertices = LentVertices::interleaved(bytemuck::cast_slice(&VERTICES), size_of::<Vertex>(), 0);
        let shape = match self.topology {
            PrimitiveTopology::PointList => Lent::points(vertices, 1.0),
            PrimitiveTopology::LineList => Lent::lines(vertices, LentIndices::U16(self.indices), 1.0),
            _ => Lent::triangles(vertices, LentIndices::U16(self.indices)),
        };
        shape.placed(Mat4::from_translation(self.at).to_cols_array())
    }
}

fn main() -> Result<()> {
    let thing = |topology, indices, x| Thing {
        topology,
        indices,
        at: Vec3::new(x, 0.3, 0.0),
    };
    let mut things = [
        thing(PrimitiveTopology::TriangleList, &FACES[..], 0.0),
        thing(PrimitiveTopology::LineList, &[0, 1, 1, 2, 2, 0, 0, 3, 1, 3, 2, 3], -2.5),
        thing(PrimitiveTopology::PointList, &[0, 1, 2, 3], 2.5),
    ];
    let view_from_world = view::look_at_mat4(Vec3::new(1.0, 2.0, 8.0), Vec3::ZERO, Vec3::Y);
    let clip_from_view = proj::directx::perspective(0.7, SIZE[0] as f32 / SIZE[1] as f32, 0.1, 100.0);
    let adapter = pollster::block_on(wgpu::Instance::default().request_adapter(&Default::default()))?;
    let (device, queue) = pollster::block_on(adapter.request_device(&Default::default()))?;
    let read_ids = |things: &[Thing]| read_ids(&device, &queue, things, clip_from_view * view_from_world);

    // 1. Describe the view, with the API's conventions.
    let [pose, projection] = [view_from_world, clip_from_view].map(|matrix| matrix.to_cols_array());
    let view_for = |api| View::from_host(api, pose, projection, Viewport::of_size(SIZE), DepthRange::Standard);
    let view = view_for(Api::Wgpu)?;

    // 2. Wrap the ids that were read back.
    let bytes = read_ids(&things)?;
    let ids = image(&bytes, &view)?;

    // 3. Confirm a pixel against the shape that it names.
    let confirm = |ids: &IdImage, things: &[Thing], pixel| {
        ids.confirm(pixel, |texel| things.get(texel.object as usize - 1).map(Thing::lend))
    };
    let pixel = [150, 80];
    let pick = confirm(&ids, &things, pixel).ok_or("nothing was drawn there")?;
    println!("picked {} at {:.4}: {}", pick.hit.object, pick.hit.point, pick.verdict);
    assert_eq!((pick.hit.object, pick.verdict), (1, Verdict::Confirmed));

    // For a test: every pixel of the triangles, lines and points is borne out, and the wrong API is told.
    let audit = ids.audit(&(1..).zip(things.iter().map(Thing::lend)).collect::<Vec<_>>());
    println!("{} of {} drawn pixels disagree", audit.disagree, audit.hits);
    assert_eq!(audit.disagree, 0);
    let mirrored = confirm(&image(&bytes, &view_for(Api::Vulkan)?)?, &things, pixel).map(|pick| pick.verdict);
    assert_eq!(mirrored, Some(Verdict::Refuted(Reason::FlippedY)));

    // 4. Drag. The grabbed point is then under the cursor.
    let dropped_at = [170, 150];
    let mut drag = Drag::begin(&view, &pick, DragMode::Plane)?;
    things[0].at += drag.to(DVec2::from(dropped_at.map(f64::from)) + 0.5).as_vec3();
    let again = confirm(&image(&read_ids(&things)?, &view)?, &things, dropped_at).ok_or("it did not follow")?;
    println!("dragged it to {:.4}: {}", again.hit.point, again.verdict);
    assert!(again.verdict == Verdict::Confirmed && again.hit.point.distance(drag.point()) < 1e-6);
    Ok(())
}

/// wgpu does not tell a device's sub-pixel bits, so the default assumes the fewest.
fn image<'a>(bytes: &'a [u8], view: &'a View) -> truepick::Result<IdImage<'a>> {
    IdImage::from_bytes(bytes, BYTES_PER_ROW as usize, view.rect(), view, Precision::default())
}

/// Draws the id pass, and waits for all its texels. A frame loop would copy one, and map that in a later frame.
fn read_ids(
    device: &wgpu::Device,
    queue: &wgpu::Queue,
    things: &[Thing],
    clip_from_world: Mat4,
) -> Result<wgpu::BufferView> {
    let buffer = |usage, contents: &[u8]| {
        let label = None;
        device.create_buffer_init(&BufferInitDescriptor { label, contents, usage })
    };
    let [ids, depths] = [ID_FORMAT, DEPTH_FORMAT].map(|format| texture(device, format));
    let places = Vec::from_iter(things.iter().map(|it| clip_from_world * Mat4::from_translation(it.at)));

    let mut encoder = device.create_command_encoder(&Default::default());
    let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
        color_attachments: &[Some(wgpu::RenderPassColorAttachment {
            view: &ids.create_view(&Default::default()),
            depth_slice: None,
            resolve_target: None,
            // It is cleared to zero, the background.
            ops: Default::default(),
        })],
        depth_stencil_attachment: Some(wgpu::RenderPassDepthStencilAttachment {
            view: &depths.create_view(&Default::default()),
            depth_ops: Some(wgpu::Operations {
                load: wgpu::LoadOp::Clear(1.0),
                store: wgpu::StoreOp::Discard,
            }),
            stencil_ops: None,
        }),
        ..Default::default()
    });
    pass.set_vertex_buffer(
        0,
        buffer(BufferUsages::VERTEX, bytemuck::cast_slice(&VERTICES)).slice(..),
    );
    pass.set_vertex_buffer(1, buffer(BufferUsages::VERTEX, bytemuck::cast_slice(&places)).slice(..));
    for (instance, thing) in (0..).zip(things) {
        let indices = buffer(BufferUsages::INDEX, bytemuck::cast_slice(thing.indices));
        pass.set_pipeline(&pipeline(device, thing.topology));
        pass.set_index_buffer(indices.slice(..), wgpu::IndexFormat::Uint16);
        pass.draw_indexed(0..thing.indices.len() as u32, 0, instance..instance + 1);
    }
    drop(pass);

    let zeros = vec![0; (BYTES_PER_ROW * SIZE[1]) as usize];
    let texels = buffer(BufferUsages::COPY_DST | BufferUsages::MAP_READ, &zeros);
    let layout = wgpu::TexelCopyBufferLayout {
        bytes_per_row: Some(BYTES_PER_ROW),
        ..Default::default()
    };
    let destination = wgpu::TexelCopyBufferInfo {
        buffer: &texels,
        layout,
    };
    encoder.copy_texture_to_buffer(ids.as_image_copy(), destination, ids.size());
    queue.submit([encoder.finish()]);
    texels.map_async(wgpu::MapMode::Read, .., |_| {});
    device.poll(wgpu::PollType::wait_indefinitely())?;
    Ok(texels.get_mapped_range(..)?)
}

fn texture(device: &wgpu::Device, format: TextureFormat) -> wgpu::Texture {
    device.create_texture(&wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d {
            width: SIZE[0],
            height: SIZE[1],
            depth_or_array_layers: 1,
        },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage: TextureUsages::RENDER_ATTACHMENT | TextureUsages::COPY_SRC,
        view_formats: &[],
        texture_binding_view_dimension: None,
    })
}

fn pipeline(device: &wgpu::Device, topology: PrimitiveTopology) -> wgpu::RenderPipeline {
    let module = &device.create_shader_module(wgpu::ShaderModuleDescriptor {
        label: None,
        source: wgpu::ShaderSource::Wgsl([truepick::TEXEL_WGSL, include_str!("shader.wgsl")].concat().into()),
    });
    let vertices = wgpu::VertexBufferLayout {
        array_stride: size_of::<Vertex>() as u64,
        step_mode: wgpu::VertexStepMode::Vertex,
        attributes: &wgpu::vertex_attr_array![0 => Float32x3],
    };
    let instances = wgpu::VertexBufferLayout {
        array_stride: size_of::<Mat4>() as u64,
        step_mode: wgpu::VertexStepMode::Instance,
        attributes: &wgpu::vertex_attr_array![1 => Float32x4, 2 => Float32x4, 3 => Float32x4, 4 => Float32x4],
    };
    device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: None,
        layout: None,
        vertex: wgpu::VertexState {
            module,
            entry_point: None,
            compilation_options: Default::default(),
            buffers: &[Some(vertices), Some(instances)],
        },
        primitive: wgpu::PrimitiveState {
            topology,
            ..Default::default()
        },
        depth_stencil: Some(wgpu::DepthStencilState {
            format: DEPTH_FORMAT,
            depth_write_enabled: Some(true),
            depth_compare: Some(wgpu::CompareFunction::Less),
            stencil: Default::default(),
            bias: Default::default(),
        }),
        multisample: Default::default(),
        fragment: Some(wgpu::FragmentState {
            module,
            entry_point: None,
            compilation_options: Default::default(),
            targets: &[Some(ID_FORMAT.into())],
        }),
        multiview_mask: None,
        cache: None,
    })
}
