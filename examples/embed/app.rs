//! The host's frame loop, with truepick in it. Each line that is there for picking is under a numbered comment.
//!
//! 1. The host's pass writes ids beside its colours.
//! 2. Each frame starts by saying which frames the GPU has finished.
//! 3. After a press, the frame copies that pixel's id out.
//! 4. A frame later, the id is checked against the mesh that it names.
//! 5. The answer makes the press a click or a drag.

use naga::ShaderStage;
use truepick::ash::vk;
use truepick::glam::camera::rh::{proj, view};
use truepick::glam::{DVec2, Mat4, Vec3};
use truepick::{
    Api, DepthRange, Drag, DragMode, IdTarget, Lent, Outcome, Pick, Pointer, PointerEvent, Readback, Request, Scratch,
    Source, Ticket, View,
};

use crate::vulkan::{Gpu, Image, Pass, Result, spirv};
use crate::world::{self, FLAG, FLOOR, Mesh, Thing, index_of};

pub const WIDTH: u32 = 960;
pub const HEIGHT: u32 = 600;
pub const SIZE: [u32; 2] = [WIDTH, HEIGHT];
const VIEWPORT: vk::Viewport = vk::Viewport {
    x: 0.0,
    y: 0.0,
    width: WIDTH as f32,
    height: HEIGHT as f32,
    min_depth: 0.0,
    max_depth: 1.0,
};

/// Depth is reversed, so far is 0 and nearer is greater.
const FAR_DEPTH: f32 = 0.0;
const NEARER: vk::CompareOp = vk::CompareOp::GREATER;

/// How many requests may be out at once.
const READBACK_SLOTS: usize = 2;
/// How many pixels the cursor must move before a press is a drag.
const DRAG_THRESHOLD: f64 = 4.0;
/// How fast the flag waves, in radians a second.
const WAVE_SPEED: f32 = 3.0;

pub fn view_from_world() -> Mat4 {
    let eye = Vec3::new(1.0, 4.0, 10.0);
    let target = Vec3::new(0.0, 1.0, 0.0);
    view::look_at_mat4(eye, target, Vec3::Y)
}

pub fn projection() -> Mat4 {
    let vertical_fov = 0.7;
    let aspect = VIEWPORT.width / VIEWPORT.height;
    let near = 0.1;
    proj::vulkan::perspective_infinite_reverse(vertical_fov, aspect, near)
}

/// The things as they were in the frame that a request read. By the time of its answer they may have moved.
type Pose = Vec<Thing>;

/// A thing that follows the cursor.
struct Dragged {
    drag: Drag,
    /// Its place in `App::things`.
    index: usize,
    /// Its transform when it was grabbed.
    start: Mat4,
}

pub struct App {
    pub pointer: Pointer<u32>,
    /// Each press's pick.
    pub picks: Vec<Option<Pick<u32>>>,
    pub things: Vec<Thing>,
    color: Image,
    /// A press that is still to be read.
    press: Option<DVec2>,
    /// A press that is being read.
    ticket: Option<Ticket>,
    dragged: Option<Dragged>,
    /// The number of the latest frame, counted from 1.
    frame: u64,
    meshes: Vec<Mesh>,
    ids: Image,
    pass: Pass,
    framebuffer: vk::Framebuffer,
    pipeline: vk::Pipeline,
    readback: Readback<Pose>,
    /// Last, since the readback must go before the device does.
    pub gpu: Gpu,
}

impl App {
    pub fn new(mut gpu: Gpu) -> Result<Self> {
        let samples = vk::SampleCountFlags::TYPE_1;
        let color = gpu.image(SIZE, vk::Format::R8G8B8A8_SRGB, samples)?;
        let depth = gpu.image(SIZE, vk::Format::D32_SFLOAT, samples)?;

        // 1. An id attachment in the host's own pass, the function that fills it, and a ring of readbacks.
        let ids = gpu.image(SIZE, IdTarget::FORMAT, samples)?;
        let wgsl = [truepick::TEXEL_WGSL, include_str!("shader.wgsl")].concat();
        let module = naga::front::wgsl::parse_str(&wgsl)?;
        // SAFETY: `App` drops the readback before the device, once that is idle.
        let readback = unsafe { Readback::new(&gpu.instance, gpu.physical, &gpu.device, READBACK_SLOTS) }?;

        let (pass, framebuffer) = gpu.pass(SIZE, &[color, ids, depth])?;
        let vertex = spirv(&module, ShaderStage::Vertex, "vertex")?;
        let fragment = spirv(&module, ShaderStage::Fragment, "fragment")?;
        let pipeline = gpu.pipeline(pass, [(&vertex, c"vertex"), (&fragment, c"fragment")], NEARER)?;
        let mut meshes = Vec::new();
        for (vertices, indices) in world::shapes() {
            meshes.push(Mesh::new(&mut gpu, vertices, indices)?);
        }
        Ok(Self {
            pointer: Pointer::new(DRAG_THRESHOLD),
            picks: Vec::new(),
            things: world::things(),
            color,
            press: None,
            ticket: None,
            dragged: None,
            frame: 0,
            meshes,
            ids,
            pass,
            framebuffer,
            pipeline,
            readback,
            gpu,
        })
    }

    /// Records and submits one frame. `after_pass` is given the colour image, and may record more.
    pub fn frame(&mut self, seconds: f32, after_pass: impl FnOnce(&Gpu, Image) -> Result<()>) -> Result<()> {
        self.gpu.wait()?;

        // 2. Say which frames are done, and describe this one's view.
        // SAFETY: the fence of the last frame has signalled.
        unsafe { self.readback.finish(self.frame) };
        let view = View::from_host(
            Api::Vulkan,
            view_from_world().to_cols_array(),
            projection().to_cols_array(),
            VIEWPORT,
            DepthRange::Reversed,
        )?;
        self.answer_press();
        self.follow_pointer(&view)?;

        self.frame += 1;
        self.things[FLAG].bend = (WAVE_SPEED * seconds).sin();
        self.gpu.begin()?;
        self.record_pass();
        if let Some(cursor) = self.press.take() {
            self.request_pick(&view, cursor)?;
        }
        after_pass(&self.gpu, self.color)?;
        self.gpu.submit()
    }

    fn record_pass(&self) {
        let clip_from_world = projection() * view_from_world();
        self.gpu.begin_pass((self.pass, self.framebuffer), SIZE, FAR_DEPTH);
        world::draw(
            &self.gpu,
            self.pipeline,
            (VIEWPORT, clip_from_world),
            &self.meshes,
            &self.things,
        );
        // SAFETY: the pass was begun above.
        unsafe { self.gpu.device.cmd_end_render_pass(self.gpu.commands) };
    }

    // 3. After the pass, ask for the pressed pixel, with the pose that was drawn.
    fn request_pick(&mut self, view: &View, cursor: DVec2) -> Result<()> {
        // A window can report a press that lies outside the image. Nothing is there.
        if cursor.min_element() < 0.0 || !view.rect().contains(cursor.as_uvec2()) {
            self.pointer.answer(None, false);
            self.picks.push(None);
            return Ok(());
        }
        let pose = self.things.clone();
        let source = Source::texels(self.ids.raw, self.ids.layout);
        let request = Request::new(view, cursor.as_uvec2());
        // SAFETY: the commands are recording outside a pass, and the pass left the image in that layout.
        let ticket = unsafe {
            self.readback
                .record(self.gpu.commands, self.frame, &source, request, pose)
        }?;
        self.ticket = Some(ticket);
        Ok(())
    }

    // 4. Lend the mesh behind the id, and hand the verdict to the pointer.
    fn answer_press(&mut self) {
        let Some(ticket) = &self.ticket else {
            return;
        };
        let scratch = Scratch::new();
        let outcome = self.readback.poll(ticket, |pose, texel| {
            let thing = pose.iter().find(|thing| thing.id == texel.object)?;
            let mesh = &self.meshes[thing.mesh];
            // Only the mesh that was hit is bent, as the vertex shader bent it.
            let positions = scratch.keep(mesh.bent(thing.bend));
            Some(Lent::mesh(positions, &mesh.indices).placed(thing.world_from_local.to_cols_array()))
        });
        match outcome {
            Outcome::Pending => return,
            Outcome::Hit(_) | Outcome::Miss => {
                let pick = outcome.hit();
                let is_movable = pick.is_some_and(|pick| index_of(pick.hit.object) != FLOOR);
                self.pointer.answer(pick, is_movable);
                self.picks.push(pick);
            }
            // Busy or cancelled, which says nothing about the pixel.
            _ => self.pointer.abandon(),
        }
        self.ticket = None;
    }

    // 5. Turn the pointer's events into moves of the host's own transforms.
    fn follow_pointer(&mut self, view: &View) -> Result<()> {
        while let Some(event) = self.pointer.poll() {
            match event {
                PointerEvent::Press(cursor) => self.press = Some(cursor),
                PointerEvent::DragStart(_, pick) => {
                    let drag = Drag::begin(view, &pick, DragMode::Plane)?;
                    let index = index_of(pick.hit.object);
                    let start = self.things[index].world_from_local;
                    self.dragged = Some(Dragged { drag, index, start });
                }
                PointerEvent::DragMove(cursor) => {
                    if let Some(dragged) = &mut self.dragged {
                        let offset = dragged.drag.to(cursor).as_vec3();
                        self.things[dragged.index].world_from_local = Mat4::from_translation(offset) * dragged.start;
                    }
                }
                PointerEvent::DragCancel => {
                    if let Some(dragged) = &self.dragged {
                        self.things[dragged.index].world_from_local = dragged.start;
                    }
                }
                _ => {}
            }
        }
        Ok(())
    }

    pub fn name_of(&self, id: u32) -> &'static str {
        self.things[index_of(id)].name
    }

    pub fn describe(&self, pick: Option<Pick<u32>>) -> String {
        match pick {
            Some(pick) => format!(
                "{} at {:.3}, {}",
                self.name_of(pick.hit.object),
                pick.hit.point,
                pick.verdict
            ),
            None => "nothing".into(),
        }
    }
}

impl Drop for App {
    fn drop(&mut self) {
        // The readback may only be dropped once no frame uses it.
        _ = self.gpu.wait();
    }
}
