//! The host's frame loop, with truepick in it. Each line that is there for picking is under a numbered comment.

use truepick::ash::vk;
use truepick::glam::camera::rh::{proj, view};
use truepick::glam::{DVec2, Mat4, Vec3};
use truepick::{
    DepthRange, Drag, DragMode, IdTarget, Lent, Outcome, Pick, Pointer, PointerEvent, Readback, Request, Source,
    Ticket, View,
};

use crate::vulkan::{Gpu, Image, Pass, Result, spirv};
use crate::world::{self, Mesh, Thing};

pub const SIZE: [u32; 2] = [960, 600];
const VIEWPORT: vk::Viewport = vk::Viewport {
    x: 0.0,
    y: 0.0,
    width: SIZE[0] as f32,
    height: SIZE[1] as f32,
    min_depth: 0.0,
    max_depth: 1.0,
};

/// Each thing with its vertices, as they were in the frame that a request read.
type Pose = Vec<(Thing, Vec<[f32; 3]>)>;

pub struct App {
    pub pointer: Pointer<u32>,
    /// Each press's pick.
    pub picks: Vec<Option<Pick<u32>>>,
    pub things: Vec<Thing>,
    pub color: Image,
    /// A press that is still to be read, and one that is being read.
    press: Option<DVec2>,
    ticket: Option<Ticket>,
    /// The dragged thing, and where it was.
    drag: Option<(Drag, usize, Mat4)>,
    frame: u64,
    meshes: Vec<Mesh>,
    ids: Image,
    pass: (Pass, vk::Framebuffer),
    pipeline: vk::Pipeline,
    readback: Readback<Pose>,
    /// Last, since the readback must go before the device does.
    pub gpu: Gpu,
}

impl App {
    pub fn new(mut gpu: Gpu) -> Result<Self> {
        let one = vk::SampleCountFlags::TYPE_1;
        let (color, depth) = (
            gpu.image(SIZE, vk::Format::R8G8B8A8_SRGB, one)?,
            gpu.image(SIZE, vk::Format::D32_SFLOAT, one)?,
        );
        // 1. An id attachment in the host's own pass, the function that fills it, and a ring of readbacks.
        let ids = gpu.image(SIZE, IdTarget::FORMAT, one)?;
        let module = naga::front::wgsl::parse_str(&[truepick::TEXEL_WGSL, include_str!("shader.wgsl")].concat())?;
        // SAFETY: `App` drops the readback before the device, once that is idle.
        let readback = unsafe { Readback::new(&gpu.instance, gpu.physical, &gpu.device, 2) }?;

        let pass = gpu.pass(SIZE, &[color, ids, depth])?;
        let (vertex, fragment) = (
            spirv(&module, naga::ShaderStage::Vertex, "vertex")?,
            spirv(&module, naga::ShaderStage::Fragment, "fragment")?,
        );
        let pipeline = gpu.pipeline(
            pass.0,
            [(&vertex, c"vertex"), (&fragment, c"fragment")],
            vk::CompareOp::GREATER,
        )?;
        let meshes = world::shapes()
            .into_iter()
            .map(|(vertices, indices)| Mesh::new(&mut gpu, vertices, indices))
            .collect::<Result<_>>()?;
        let (pointer, things) = (Pointer::new(4.0), world::things());
        Ok(Self {
            pointer,
            picks: Vec::new(),
            things,
            color,
            press: None,
            ticket: None,
            drag: None,
            frame: 0,
            meshes,
            ids,
            pass,
            pipeline,
            readback,
            gpu,
        })
    }

    pub fn matrices() -> [Mat4; 2] {
        let projection = proj::vulkan::perspective_infinite_reverse(0.7, VIEWPORT.width / VIEWPORT.height, 0.1);
        [
            view::look_at_mat4(Vec3::new(1.0, 4.0, 10.0), Vec3::Y, Vec3::Y),
            projection,
        ]
    }

    /// Records and submits one frame. `finish` may record more after the pass.
    pub fn frame(&mut self, seconds: f32, finish: impl FnOnce(&Gpu, Image) -> Result<()>) -> Result<()> {
        self.gpu.wait()?;
        // 2. Say which frames are done, and describe this one's view.
        // SAFETY: the fence of the last frame has signalled.
        unsafe { self.readback.finish(self.frame) };
        let [view_from_world, projection] = Self::matrices();
        let view = View::from_matrices(
            view_from_world.to_cols_array(),
            projection.to_cols_array(),
            VIEWPORT,
            DepthRange::Reversed,
        )?;
        self.interact(&view)?;

        self.frame += 1;
        self.things[2].bend = (3.0 * seconds).sin();
        self.gpu.begin()?;
        self.gpu.begin_pass(self.pass, SIZE, 0.0);
        world::draw(
            &self.gpu,
            self.pipeline,
            (VIEWPORT, projection * view_from_world),
            &self.meshes,
            &self.things,
        );
        // SAFETY: the pass was begun above.
        unsafe { self.gpu.device.cmd_end_render_pass(self.gpu.commands) };

        // 3. After the pass, ask for the pressed pixel, with the pose that was drawn.
        if let Some(at) = self.press.take() {
            let pose = self
                .things
                .iter()
                .map(|thing| (*thing, self.meshes[thing.mesh].bent(thing.bend)))
                .collect();
            let (source, request) = (
                Source::texels(self.ids.raw, self.ids.layout),
                Request::new(&view, at.as_uvec2()),
            );
            // SAFETY: the commands are recording outside a pass, and the pass left the image in that layout.
            self.ticket = Some(unsafe {
                self.readback
                    .record(self.gpu.commands, self.frame, &source, request, pose)
            }?);
        }
        finish(&self.gpu, self.color)?;
        self.gpu.submit()
    }

    fn interact(&mut self, view: &View) -> Result<()> {
        // 4. Lend the mesh behind the id, and hand the verdict to the pointer.
        let outcome = self.ticket.as_ref().map_or(Outcome::Pending, |ticket| {
            self.readback.poll(ticket, |pose, texel| {
                let (thing, positions) = pose.iter().find(|(thing, _)| thing.id == texel.object)?;
                Some(
                    Lent::mesh(positions, &self.meshes[thing.mesh].indices)
                        .placed(thing.world_from_local.to_cols_array()),
                )
            })
        });
        match outcome {
            Outcome::Pending => {}
            Outcome::Hit(_) | Outcome::Miss => {
                let pick = outcome.hit();
                self.pointer.answer(pick, pick.is_some_and(|pick| pick.hit.object != 1));
                self.picks.push(pick);
                self.ticket = None;
            }
            // Busy or cancelled, which says nothing about the pixel.
            _ => {
                self.pointer.abandon();
                self.ticket = None;
            }
        }
        // 5. Turn the pointer's events into moves of the host's own transforms.
        while let Some(event) = self.pointer.poll() {
            match (event, &mut self.drag) {
                (PointerEvent::Press(at), _) => self.press = Some(at),
                (PointerEvent::DragStart(_, pick), _) => {
                    let index = pick.hit.object as usize - 1;
                    self.drag = Some((
                        Drag::begin(view, &pick, DragMode::Plane)?,
                        index,
                        self.things[index].world_from_local,
                    ));
                }
                (PointerEvent::DragMove(to), Some((drag, index, start))) => {
                    self.things[*index].world_from_local = Mat4::from_translation(drag.to(to).as_vec3()) * *start
                }
                (PointerEvent::DragCancel, Some((_, index, start))) => self.things[*index].world_from_local = *start,
                _ => {}
            }
        }
        Ok(())
    }

    pub fn describe(&self, pick: Option<Pick<u32>>) -> String {
        pick.map_or("nothing".into(), |pick| {
            format!(
                "{} at {:.3}, {}",
                self.things[pick.hit.object as usize - 1].name,
                pick.hit.point,
                pick.verdict
            )
        })
    }
}

impl Drop for App {
    fn drop(&mut self) {
        _ = self.gpu.wait();
    }
}
