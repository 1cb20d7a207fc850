//! Another renderer's conventions, under the validation layer. The host is the one in examples/embed/.

#![allow(clippy::undocumented_unsafe_blocks, dead_code)]

#[path = "../examples/embed/vulkan.rs"]
mod vulkan;
#[path = "../examples/embed/world.rs"]
mod world;

use std::sync::Mutex;

use naga::ShaderStage::{Fragment, Vertex};
use truepick::ash::vk::{self, Format, SampleCountFlags as Samples};
use truepick::glam::camera::rh::{proj, view};
use truepick::glam::{DVec3, Mat4, Vec3};
use truepick::{
    Api, DepthRange, IdTarget, Lent, Nearest, Outcome, Pick, PixelRect, Ray, Readback, Reason, Region, Request, Source,
    Surface, Ticket, Verdict, View,
};
use vulkan::{Gpu, Pass, spirv};
use world::{Mesh, Thing};

const SIZE: [u32; 2] = [160, 120];
/// A point on the ring's tube, and one on the floor.
const RING: Vec3 = Vec3::new(-1.2, 1.5, 0.4);
const FLOOR: Vec3 = Vec3::new(0.0, 0.0, 2.0);

const MORE_WGSL: &str = "
@fragment fn color(in: Varying) -> @location(0) vec4f { return shade(in); }
@fragment fn bare(in: Varying) -> @location(0) u32 { return in.ids.x; }
@fragment fn texel(in: Varying) -> @location(0) vec4u { return truepick_texel(in.ids.x, in.position.z); }
@fragment fn numbered(in: Varying) -> @location(0) vec4u { return truepick_texel_with_primitive(in.ids.x, in.ids.y, in.position.z); }
@fragment fn highest(in: Varying) -> @location(0) vec4u { return truepick_texel_with_primitive(in.ids.x, ~in.ids.y, in.position.z); }";
const GLSL: &str = "
layout(location = 2) flat in uvec2 ids;
layout(location = 0) out uvec4 texel;
layout(location = 0) in vec3 local;
layout(location = 1) flat in vec3 color;
void main() {
    texel = local.x > color.x + 1e9 ? truepick_texel(ids.x, gl_FragCoord.z) : truepick_texel_with_primitive(ids.x, ids.y, gl_FragCoord.z);
}";

#[derive(Clone, Copy)]
enum Ids {
    /// Beside the colour, in the host's one pass.
    Attachment,
    /// In an `IdTarget` with this fragment stage, after a pass with multisampled colour.
    Target(&'static str),
    /// An `R32_UINT` image and a depth image.
    Split(Format),
}

#[derive(Clone, Copy)]
struct Conventions {
    ids: Ids,
    projection: Mat4,
    range: DepthRange,
    viewport: [f32; 4],
}

fn usual() -> Conventions {
    Conventions {
        ids: Ids::Attachment,
        projection: proj::vulkan::perspective(0.7, 4.0 / 3.0, 0.5, 50.0),
        range: DepthRange::Standard,
        viewport: [0.0, 0.0, 160.0, 120.0],
    }
}

type Pose = Vec<(Thing, Vec<[f32; 3]>)>;

/// Fails the test if the layer has spoken by the time that all is destroyed.
struct Silence(&'static Mutex<Vec<String>>);

impl Drop for Silence {
    fn drop(&mut self) {
        // The one vertex stage feeds fragment stages that don't read all of it.
        let heard: Vec<_> = self
            .0
            .lock()
            .unwrap()
            .iter()
            .filter(|message| !message.contains("OutputNotConsumed") && !message.contains("no corresponding Input"))
            .cloned()
            .collect();
        assert!(heard.is_empty() || std::thread::panicking(), "{heard:#?}");
    }
}

struct Host {
    conventions: Conventions,
    eye: Vec3,
    things: Vec<Thing>,
    frame: u64,
    meshes: Vec<Mesh>,
    pass: ((Pass, vk::Framebuffer), vk::Pipeline),
    source: Source,
    target: Option<(IdTarget, vk::Pipeline)>,
    readback: Readback<Pose>,
    gpu: Gpu,
    _silence: Silence,
}

impl Host {
    fn new(conventions: Conventions) -> Self {
        let silence = Silence(Box::leak(Box::default()));
        let mut gpu = Gpu::new(&[], Some(silence.0)).unwrap();
        let readback = unsafe { Readback::new(&gpu.instance, gpu.physical, &gpu.device, 3) }.unwrap();
        let module = naga::front::wgsl::parse_str(
            &[
                truepick::TEXEL_WGSL,
                include_str!("../examples/embed/shader.wgsl"),
                MORE_WGSL,
            ]
            .concat(),
        )
        .unwrap();
        let glsl = naga::front::glsl::Frontend::default()
            .parse(
                &Fragment.into(),
                &["#version 450\n", truepick::TEXEL_GLSL, GLSL].concat(),
            )
            .unwrap();
        let nearer = if conventions.range == DepthRange::Standard {
            vk::CompareOp::LESS
        } else {
            vk::CompareOp::GREATER
        };
        let pipeline = |gpu: &mut Gpu, pass, name: &str| {
            let (vertex, fragment) = (
                spirv(&module, Vertex, "vertex").unwrap(),
                spirv(if name == "main" { &glsl } else { &module }, Fragment, name).unwrap(),
            );
            gpu.pipeline(
                pass,
                [
                    (&vertex, c"vertex"),
                    (&fragment, &std::ffi::CString::new(name).unwrap()),
                ],
                nearer,
            )
            .unwrap()
        };
        let (formats, samples, stage) = match conventions.ids {
            Ids::Attachment => (
                vec![Format::R8G8B8A8_UNORM, IdTarget::FORMAT, Format::D32_SFLOAT],
                Samples::TYPE_1,
                "fragment",
            ),
            Ids::Target(_) => (
                vec![Format::R8G8B8A8_UNORM, Format::D32_SFLOAT],
                Samples::TYPE_4,
                "color",
            ),
            Ids::Split(depth) => (vec![Format::R32_UINT, depth], Samples::TYPE_1, "bare"),
        };
        let images: Vec<_> = formats
            .iter()
            .map(|&format| gpu.image(SIZE, format, samples).unwrap())
            .collect();
        let (pass, at) = (gpu.pass(SIZE, &images).unwrap(), |index: usize| {
            (images[index].raw, images[index].layout)
        });
        let (source, target) = match conventions.ids {
            Ids::Attachment => (Source::texels(at(1).0, at(1).1), None),
            Ids::Split(depth) => (Source::ids_and_depth(at(0), at(1), depth), None),
            Ids::Target(stage) => {
                let target = IdTarget::new(&readback, SIZE).unwrap();
                let pipeline = pipeline(
                    &mut gpu,
                    Pass {
                        raw: target.render_pass(),
                        colors: 1,
                        samples: Samples::TYPE_1,
                    },
                    stage,
                );
                (target.source(), Some((target, pipeline)))
            }
        };
        let mesh = |(vertices, indices)| Mesh::new(&mut gpu, vertices, indices);
        let (meshes, mut things) = (world::shapes().map(mesh).map(Result::unwrap).into(), world::things());
        things[2].bend = 0.7;
        let pass = (pass, pipeline(&mut gpu, pass.0, stage));
        Self {
            conventions,
            eye: Vec3::new(1.0, 4.0, 10.0),
            things,
            frame: 0,
            meshes,
            pass,
            source,
            target,
            readback,
            gpu,
            _silence: silence,
        }
    }

    fn viewport(&self) -> vk::Viewport {
        let [x, y, width, height] = self.conventions.viewport;
        vk::Viewport {
            x,
            y,
            width,
            height,
            min_depth: 0.0,
            max_depth: 1.0,
        }
    }

    fn view_from_world(&self) -> Mat4 {
        view::look_at_mat4(self.eye, Vec3::Y, Vec3::Y)
    }

    fn view(&self) -> View {
        let Conventions { projection, range, .. } = self.conventions;
        View::from_host(
            Api::Vulkan,
            self.view_from_world().to_cols_array(),
            projection.to_cols_array(),
            self.viewport(),
            range,
        )
        .unwrap()
    }

    /// The pixel of a point by Vulkan's own formulas.
    fn pixel(&self, point: Vec3) -> [u32; 2] {
        let (place, [x, y, width, height]) = (
            (self.conventions.projection * self.view_from_world()).project_point3(point),
            self.conventions.viewport,
        );
        [
            (x + (place.x + 1.0) / 2.0 * width) as u32,
            (y + (place.y + 1.0) / 2.0 * height) as u32,
        ]
    }

    /// Records a frame with requests, and does not submit it.
    fn record<const N: usize>(&mut self, requests: [Request; N]) -> [Ticket; N] {
        self.frame += 1;
        let (gpu, range, camera) = (
            &self.gpu,
            self.conventions.range,
            (self.viewport(), self.conventions.projection * self.view_from_world()),
        );
        let draw = |pipeline| {
            world::draw(gpu, pipeline, camera, &self.meshes, &self.things);
            unsafe { gpu.device.cmd_end_render_pass(gpu.commands) };
        };
        gpu.begin().unwrap();
        gpu.begin_pass(self.pass.0, SIZE, if range == DepthRange::Standard { 1.0 } else { 0.0 });
        draw(self.pass.1);
        if let Some((target, pipeline)) = &self.target {
            unsafe { target.begin(gpu.commands, PixelRect::of_size(SIZE), range) };
            draw(*pipeline);
        }
        let pose: Pose = self
            .things
            .iter()
            .map(|thing| (*thing, self.meshes[thing.mesh].bent(thing.bend)))
            .collect();
        requests.map(|request| {
            unsafe {
                self.readback
                    .record(gpu.commands, self.frame, &self.source, request, pose.clone())
            }
            .unwrap()
        })
    }

    fn finish(&mut self) {
        self.gpu.submit().unwrap();
        self.gpu.wait().unwrap();
        unsafe { self.readback.finish(self.frame) };
    }

    fn ask(&mut self, point: Vec3) -> Ticket {
        let [ticket] = self.record([Request::new(&self.view(), self.pixel(point)).region(PixelRect::of_size(SIZE))]);
        self.finish();
        ticket
    }

    fn lend<'a>(&'a self, (thing, positions): &'a (Thing, Vec<[f32; 3]>)) -> Lent<'a> {
        Lent::mesh(positions, &self.meshes[thing.mesh].indices).placed(thing.world_from_local.to_cols_array())
    }

    fn poll(&self, ticket: &Ticket) -> Outcome<u32> {
        self.readback.poll(ticket, |pose, texel| {
            pose.iter()
                .find(|(thing, _)| thing.id == texel.object)
                .map(|posed| self.lend(posed))
        })
    }
}

#[track_caller]
fn assert_on_ring(outcome: Outcome<u32>) -> Pick<u32> {
    let pick = outcome.hit().unwrap();
    assert!(
        pick.hit.object == 2 && pick.verdict == Verdict::Confirmed && pick.hit.point.distance(RING.as_dvec3()) < 0.15,
        "{pick:?}"
    );
    pick
}

#[track_caller]
fn check(conventions: Conventions) -> Pick<u32> {
    let mut host = Host::new(conventions);
    let ticket = host.ask(RING);
    let (ids, pose) = host.readback.image(&ticket).unwrap();
    let audit = ids.audit(
        &pose
            .iter()
            .map(|posed| (posed.0.id, host.lend(posed)))
            .collect::<Vec<_>>(),
    );
    assert!(
        audit.disagree == 0 && audit.hits > audit.pixels / 4 && audit.edge < audit.pixels / 50,
        "{} disagree, {} edge",
        audit.disagree,
        audit.edge
    );
    assert_eq!(ids.objects_in(&Region::rect([0, 0], [999, 999])), [1, 2, 3]);
    assert_on_ring(host.poll(&ticket))
}

#[test]
fn depth_may_be_standard_or_reversed_and_finite_or_infinite() {
    let flip = Mat4::from_translation(Vec3::Z) * Mat4::from_scale(Vec3::new(1.0, 1.0, -1.0));
    let parallel = proj::vulkan::orthographic(-5.0, 5.0, -4.0, 4.0, -1.0, 40.0);
    for projection in [
        usual().projection,
        proj::vulkan::perspective_infinite(0.7, 4.0 / 3.0, 0.5),
        parallel,
    ] {
        check(Conventions { projection, ..usual() });
        check(Conventions {
            projection: flip * projection,
            range: DepthRange::Reversed,
            ..usual()
        });
    }
}

#[test]
fn a_depth_range_that_contradicts_the_projection_is_refused() {
    let viewport = vk::Viewport {
        width: 8.0,
        height: 8.0,
        max_depth: 1.0,
        ..Default::default()
    };
    assert!(
        View::from_host(
            Api::Vulkan,
            Mat4::IDENTITY.to_cols_array(),
            usual().projection.to_cols_array(),
            viewport,
            DepthRange::Reversed
        )
        .is_err()
    );
}

#[test]
fn y_may_run_either_way_and_the_viewport_be_part_of_the_image() {
    let projection = proj::directx::perspective(0.7, 4.0 / 3.0, 0.5, 50.0);
    check(Conventions { projection, ..usual() });
    check(Conventions {
        projection,
        viewport: [0.0, 120.0, 160.0, -120.0],
        ..usual()
    });
    check(Conventions {
        viewport: [30.0, 12.0, 120.0, 90.0],
        ..usual()
    });
}

#[test]
fn the_projection_may_be_jittered() {
    check(Conventions {
        projection: Mat4::from_translation(Vec3::new(0.7 / 160.0, -0.9 / 120.0, 0.0)) * usual().projection,
        ..usual()
    });
}

#[test]
fn multisampled_colour_goes_with_our_target_in_wgsl_and_glsl() {
    let picks = ["texel", "numbered", "main"].map(|stage| {
        check(Conventions {
            ids: Ids::Target(stage),
            ..usual()
        })
    });
    assert!(
        picks
            .iter()
            .all(|pick| pick.hit.primitive.is_some() && pick.hit == picks[0].hit)
    );
}

#[test]
fn a_plain_id_image_goes_with_any_depth_format() {
    let gpu = Gpu::new(&[], None).unwrap();
    let features = |format| unsafe { gpu.instance.get_physical_device_format_properties(gpu.physical, format) }.optimal_tiling_features;
    // Vulkan promises one of the two with a stencil.
    let formats = [
        Format::D32_SFLOAT,
        Format::D16_UNORM,
        Format::D24_UNORM_S8_UINT,
        Format::D32_SFLOAT_S8_UINT,
    ];
    let offered = formats
        .into_iter()
        .filter(|&format| features(format).contains(vk::FormatFeatureFlags::DEPTH_STENCIL_ATTACHMENT));
    let picks: Vec<_> = offered
        .map(|format| {
            check(Conventions {
                ids: Ids::Split(format),
                ..usual()
            })
        })
        .collect();
    assert!(picks.len() >= 3 && picks.iter().all(|pick| pick.hit == picks[0].hit));
}

#[test]
fn ids_and_primitives_have_all_their_bits() {
    let mut host = Host::new(Conventions {
        ids: Ids::Target("highest"),
        ..usual()
    });
    host.things[0].id = u32::MAX;
    let ticket = host.ask(FLOOR);
    let pick = host.readback.poll(&ticket, |_, _| None).hit().unwrap();
    assert_eq!(
        (pick.hit.object, pick.hit.primitive, pick.verdict),
        (u32::MAX, Some(u32::MAX - 1), Verdict::Unconfirmed)
    );
    assert!(pick.hit.point == pick.depth_point && pick.hit.point.distance(FLOOR.as_dvec3()) < 0.3);
}

#[test]
fn a_host_may_lend_a_triangle_a_sphere_or_its_own_routine() {
    let mut host = Host::new(usual());
    let ticket = host.ask(FLOOR);
    let judge = |lent| host.readback.poll(&ticket, |_, _| Some(lent)).hit().unwrap();
    let plane = |height: f64| move |ray: &Ray| Some(Surface::new((height - ray.origin.y) / ray.direction.y, DVec3::Y));
    let (floor, shelf) = (plane(0.0), plane(0.2));
    let (triangle, at) = (
        Lent::triangle([[-6.0, 0.0, -6.0], [6.0, 0.0, 6.0], [-6.0, 0.0, 6.0]]),
        judge(Lent::custom(&floor)).hit.point.as_vec3(),
    );
    for lent in [Lent::custom(&floor), triangle, Lent::sphere((at - Vec3::Y).into(), 1.0)] {
        assert_eq!(judge(lent).verdict, Verdict::Confirmed);
    }
    assert_eq!(judge(Lent::custom(&shelf)).verdict, Verdict::Refuted(Reason::Depth));
    assert_eq!(
        judge(triangle.single_sided()).verdict,
        Verdict::Refuted(Reason::BackFace)
    );
    assert_eq!(
        judge(Lent::sphere([9.0; 3], 1.0)).verdict,
        Verdict::Refuted(Reason::Missed)
    );
}

#[test]
fn a_host_that_lends_its_nearest_gets_the_same_proof() {
    let mut host = Host::new(usual());
    let ticket = host.ask(FLOOR);
    let plane = |height: f64| move |ray: &Ray| Some(Surface::new((height - ray.origin.y) / ray.direction.y, DVec3::Y));
    let [floor, decal, shelf] = [0.0, 1e-8, 0.2].map(plane);
    let prove = |object, nearest| {
        let lend = |_: &_, _: &_| Some(Lent::custom(&floor));
        host.readback
            .poll_proved(&ticket, lend, |_, _| Some(Nearest::new(object, nearest)))
            .hit()
            .unwrap()
    };
    let summary = |pick: Pick<u32>| {
        (
            pick.hit.object,
            pick.verdict,
            pick.nearest,
            pick.nearer.map(|hit| hit.object),
        )
    };
    assert_eq!(
        summary(host.poll(&ticket).hit().unwrap()),
        (1, Verdict::Confirmed, None, None)
    );
    let on_floor = prove(1, Lent::custom(&floor));
    assert_eq!(summary(on_floor), (1, Verdict::Confirmed, Some(true), None));
    assert_eq!(
        summary(prove(7, Lent::custom(&decal))),
        (7, Verdict::Confirmed, Some(true), None)
    );
    assert_eq!(
        summary(prove(8, Lent::custom(&shelf))),
        (1, Verdict::Refuted(Reason::Occluded), Some(false), Some(8))
    );
    let midway = on_floor.hit.point.as_vec3().midpoint(host.eye);
    let speck = Lent::sphere(midway.into(), 2e-5);
    assert_eq!(summary(prove(9, speck)), (1, Verdict::Edge, Some(false), Some(9)));
}

#[test]
fn an_audit_finds_a_pose_that_was_not_the_one_drawn() {
    let mut host = Host::new(usual());
    let ticket = host.ask(RING);
    let (ids, pose) = host.readback.image(&ticket).unwrap();
    let at_rest: Pose = pose
        .iter()
        .map(|(thing, _)| (*thing, host.meshes[thing.mesh].bent(0.0)))
        .collect();
    assert!(
        ids.audit(
            &at_rest
                .iter()
                .map(|posed| (posed.0.id, host.lend(posed)))
                .collect::<Vec<_>>()
        )
        .disagree
            > 500
    );
}

#[test]
fn what_changes_while_a_request_is_out_does_not_change_its_answer() {
    let mut host = Host::new(usual());
    let [ticket] = host.record([Request::new(&host.view(), host.pixel(RING))]);
    host.things.remove(1);
    (host.eye, host.things[1].id, host.conventions.viewport) = (Vec3::new(-9.0, 3.0, -2.0), 2, [0.0, 0.0, 80.0, 60.0]);
    assert_eq!(host.poll(&ticket), Outcome::Pending);
    host.finish();
    let first = assert_on_ring(host.poll(&ticket));
    let later = host.ask(FLOOR);
    assert_eq!(
        (host.poll(&ticket), host.poll(&later).hit().unwrap().hit.object),
        (Outcome::Hit(first), 1)
    );
}

#[test]
fn every_request_ends_and_a_dropped_ticket_frees_its_slot() {
    let mut host = Host::new(usual());
    let (sky, ring) = (
        Request::new(&host.view(), [80, 0]),
        Request::new(&host.view(), host.pixel(RING)),
    );
    for _ in 0..3 {
        let [miss, widened, cancelled, busy] = host.record([sky, sky.radius(100.0), ring, ring]);
        host.readback.cancel(&cancelled);
        host.finish();
        assert_eq!(
            [&miss, &cancelled, &busy].map(|ticket| host.poll(ticket)),
            [Outcome::Miss, Outcome::Cancelled, Outcome::Busy]
        );
        assert!(host.poll(&widened).hit().is_some());
    }
    let [abandoned] = host.record([ring]);
    unsafe { host.readback.finish(host.frame) };
    assert_eq!(
        host.poll(&abandoned),
        Outcome::Cancelled,
        "its commands were never submitted"
    );
}
