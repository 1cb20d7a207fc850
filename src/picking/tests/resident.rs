//! A scene that is kept and culled on the device shows what the ray meets, and costs the CPU the same at any size.

use fastrand::Rng;
use glam::{DAffine3, DVec3, Vec3};

use super::hard_scenes;
use super::paths::Path;
use crate::geometry::{Camera, Projection, View};
use crate::gpu::{Buffer, Memory, Usage};
use crate::interact::History;
use crate::picking::Picker;
use crate::query::{Agreement, Reason, Texel, Verdict, audit};
use crate::render::{Canvas, Style, depth_view};
use crate::scene::{Flags, Form, Material, Node, Positions, Scene, Shape, Topology};
use crate::support::{device, edits, random};

const SIZE: [u32; 2] = [240, 180];
const PLAIN: Style = Style {
    edges: false,
    occlusion: false,
    eye_dome: false,
    shadows: false,
    antialias: false,
    wireframe: false,
    up: DVec3::Y,
};

/// Much of it is hidden: fine meshes, a cloud, and shapes of every kind, around a place.
pub fn crowd(center: DVec3) -> Scene {
    let rng = &mut Rng::with_seed(5);
    let mut scene = Scene::new();
    let root = Some(scene.add(None, Node::default().at(center)).unwrap());
    let sheets = [(); 4].map(|()| hard_scenes::fine_sheet(rng));
    for sheet in sheets.iter().cycle().take(40) {
        scene
            .add(
                root,
                Node::default()
                    .shape(sheet.clone())
                    .transform(random::transform(rng, 4.0)),
            )
            .unwrap();
        scene.add(root, random::node(rng).opacity(1.0)).unwrap();
    }
    let cloud: Vec<_> = (0..20_000)
        .map(|_| random::vector(rng) * 2.0 + DVec3::X * 4.0)
        .collect();
    scene
        .add(root, Node::default().shape(Shape::points(cloud, 3.0).unwrap()))
        .unwrap();
    scene
}

pub fn view_of(center: DVec3, angle: f64, distance: f64) -> View {
    let eye = center + DVec3::new(angle.sin(), 0.3, angle.cos()) * distance;
    Camera::new(eye, center).view(SIZE).unwrap()
}

fn texels(picker: &Picker, scene: &Scene, view: &View) -> Vec<Texel> {
    picker.ids.retained(scene.world(), view).unwrap().texels.to_vec()
}

#[test]
fn it_agrees_with_the_ray_through_orbits_jumps_and_edits_also_at_survey_coordinates() {
    for (path, center) in [
        (Path::CulledOnDevice, DVec3::ZERO),
        (Path::WithCompute, DVec3::new(4.1e5, 5.6e6, -6.4e6)),
    ] {
        let mut picker = device::picker();
        path.force(&mut picker);
        let mut scene = crowd(center);
        let mut rng = Rng::with_seed(1);
        // Small steps use what was visible before. The jumps don't, and the last two look from inside.
        for (angle, distance) in [
            (0.0, 16.0),
            (0.1, 16.0),
            (0.3, 15.0),
            (3.0, 16.0),
            (3.2, 16.0),
            (3.2, 2.0),
            (3.3, 2.0),
        ] {
            let view = view_of(center, angle, distance);
            picker.render(&scene, &view, &PLAIN).unwrap();
            let audit = audit(scene.world(), &picker.ids.retained(scene.world(), &view).unwrap());
            assert_eq!(audit.disagree, 0, "{path:?} at {angle}");
            assert!(
                audit.hits > audit.pixels / 5 && audit.edge < audit.pixels / 20,
                "{path:?} at {angle}"
            );
            edits::edit(&mut rng, &mut scene, &mut History::new());
        }
    }
}

#[test]
fn a_line_whose_own_box_reaches_past_the_near_plane_is_drawn() {
    // It runs along its own diagonal, and is turned onto the world's X. So its box is far deeper than it is.
    let points: Vec<_> = (0..=64)
        .map(|step| DVec3::new(1.0, 1.0, 0.0) * (f64::from(step) / 64.0 - 0.5))
        .collect();
    let turn = DAffine3::from_rotation_z(-std::f64::consts::FRAC_PI_4);
    let mut scene = Scene::new();
    scene
        .add(
            None,
            Node::default()
                .shape(Shape::polyline(points, 3.0).unwrap())
                .transform(turn),
        )
        .unwrap();
    let camera = Camera {
        projection: Projection::Orthographic { height: 2.0 },
        up: DVec3::Z,
        near: Some(0.01),
        ..Camera::new(DVec3::Y * 0.4, DVec3::ZERO)
    };
    let mut picker = device::picker();
    Path::CulledOnDevice.force(&mut picker);
    let audit = picker.validate(&scene, &camera.view(SIZE).unwrap()).unwrap();
    assert!(audit.hits > 200 && audit.disagree == 0, "{}", audit.hits);
}

#[test]
fn atoms_beside_a_hidden_one_are_right_from_afar_and_from_close_by() {
    let mut scene = Scene::new();
    let root = scene.add(None, Node::default()).unwrap();
    hard_scenes::add_model(
        &mut scene,
        root,
        Node::default(),
        hard_scenes::sphere_set(&mut Rng::with_seed(6)),
    );
    let molecule = scene.objects().last().unwrap();
    for atom in (0..60).step_by(5) {
        let atom = scene.atom(molecule, atom).unwrap();
        let hidden = Flags {
            visible: false,
            ..Flags::default()
        };
        scene.set_flags(atom, hidden).unwrap();
    }
    let mut picker = device::picker();
    Path::CulledOnDevice.force(&mut picker);
    let far = view_of(DVec3::ZERO, 0.0, 5.0);
    let surface = far
        .rect
        .pixels()
        .find_map(|pixel| scene.cast(&far, pixel).unwrap())
        .unwrap();
    let close = Camera::new(surface.point + surface.normal * 1e-5, surface.point)
        .view(SIZE)
        .unwrap();
    for view in [far, close] {
        let audit = picker.validate(&scene, &view).unwrap();
        assert!(
            audit.hits > 1000 && audit.disagree == 0,
            "{} of {}",
            audit.disagree,
            audit.hits
        );
    }
}

#[test]
fn every_path_draws_the_same_picture() {
    let scene = crowd(DVec3::ZERO);
    let view = view_of(DVec3::ZERO, 1.0, 16.0);
    for style in [PLAIN, Style::default()] {
        let [on_cpu, others @ ..] = Path::ALL.map(|path| {
            let mut picker = device::picker();
            path.force(&mut picker);
            picker.render(&scene, &view, &style).unwrap().rgba
        });
        for picture in others {
            // Where two surfaces cross, or a face's normal comes from its neighbours, a few pixels differ.
            let differing = on_cpu.iter().zip(&picture).filter(|(a, b)| a.abs_diff(**b) > 8).count();
            assert!(
                differing < picture.len() / 200,
                "{differing} channels differ with {style:?}"
            );
        }
    }
}

#[test]
fn the_selections_mask_covers_the_same_pixels_on_every_path_as_the_selection_changes() {
    let scene = crowd(DVec3::ZERO);
    let view = view_of(DVec3::ZERO, 1.0, 16.0);
    let [on_cpu, others @ ..] = Path::ALL.map(|path| {
        let mut picker = device::picker();
        path.force(&mut picker);
        let mut canvas = Canvas::default();
        let buffer = Buffer::new(
            &picker.ids.renderer.queue.device,
            4 * view.rect.area() as u64,
            Memory::Download,
        )
        .unwrap();
        [7, 11].map(|step| {
            let items: Vec<_> = scene
                .world()
                .iter()
                .step_by(step)
                .map(|(id, item)| (id, item.clone()))
                .collect();
            let serial = picker.ids.submit(|ids, batch| {
                let drawn = depth_view(scene.world(), &view);
                ids.renderer
                    .draw_selection(batch, &mut canvas, scene.world(), &drawn, &items)?;
                let mask = canvas.selection().unwrap();
                batch.transition(&[mask], Usage::Sampled, Usage::CopySource);
                batch.download(mask, view.rect, &buffer);
                Ok(())
            });
            picker.ids.renderer.queue.wait(serial.unwrap()).unwrap();
            buffer
                .read::<f32>(view.rect.area())
                .iter()
                .map(|&depth| depth > 0.0)
                .collect::<Vec<_>>()
        })
    });
    assert_ne!(on_cpu[0], on_cpu[1]);
    for masks in others {
        for (mask, expected) in masks.iter().zip(&on_cpu) {
            let differing = mask.iter().zip(expected).filter(|(a, b)| a != b).count();
            assert!(expected.contains(&true) && differing < 20, "{differing}");
        }
    }
}

#[test]
fn the_compute_rasteriser_draws_most_of_a_fine_scene_if_the_device_can_run_it() {
    let mut scene = Scene::new();
    scene
        .add(None, Node::default().shape(random::sheet(&mut Rng::with_seed(2), 200)))
        .unwrap();
    let view = view_of(DVec3::ZERO, 0.4, 4.0);
    let mut has_atomics = false;
    let [fixed, compute] = [Path::CulledOnDevice, Path::WithCompute].map(|path| {
        let mut picker = device::picker();
        path.force(&mut picker);
        has_atomics = picker.ids.renderer.queue.device.features.wide_atomics;
        picker.capture(&scene, &view).unwrap();
        texels(&picker, &scene, &view)
    });
    // The two round depth differently, which shows that both ran.
    let differing = fixed.iter().zip(&compute).filter(|(a, b)| a.depth != b.depth).count();
    assert_eq!(differing > 1000, has_atomics, "{differing}");
}

#[test]
fn a_large_f32_mesh_is_picked_at_the_triangles_that_paper_gives() {
    // A flat grid of unit squares, two triangles each, seen so that each square is one pixel.
    const SIDE: u32 = 400;
    let corner = |index: u32| Vec3::new((index % (SIDE + 1)) as f32, -((index / (SIDE + 1)) as f32), 0.0);
    let positions = Positions::Single((0..(SIDE + 1) * (SIDE + 1)).map(corner).collect());
    let mut triangles = Vec::new();
    for square in 0..SIDE * SIDE {
        let first = square + square / SIDE;
        triangles.extend([
            [first, first + SIDE + 1, first + 1],
            [first + 1, first + SIDE + 1, first + SIDE + 2],
        ]);
    }
    let shape = Shape::single(
        Form::Plain,
        positions.into(),
        Topology::Triangles(triangles),
        Material::default(),
    );
    let mut scene = Scene::new();
    scene.add(None, Node::default().shape(shape.unwrap())).unwrap();
    // A quarter of a square to the left and up, so that each pixel's centre is in its square's first triangle.
    let middle = DVec3::new(199.75, -199.75, 0.0);
    let camera = Camera {
        projection: Projection::Orthographic { height: SIDE.into() },
        ..Camera::new(middle + DVec3::Z * 50.0, middle)
    };
    let view = camera.view([SIDE; 2]).unwrap();
    let mut picker = device::picker();
    picker.capture(&scene, &view).unwrap();
    for pixel in view.rect.pixels().step_by(37) {
        let pick = picker.pick(&scene, &view, pixel).unwrap().unwrap();
        assert_eq!(
            (pick.verdict, pick.hit.primitive),
            (Verdict::Confirmed, Some(2 * (pixel.y * SIDE + pixel.x)))
        );
    }
}

#[test]
fn a_frame_after_a_move_costs_the_cpu_the_same_in_a_scene_ten_times_the_size() {
    let part = random::sheet(&mut Rng::with_seed(3), 4);
    let [small, large] = [2_000, 20_000].map(|count| {
        let rng = &mut Rng::with_seed(4);
        let mut scene = Scene::new();
        let mut last = None;
        for _ in 0..count {
            last = scene
                .add(None, Node::default().shape(part.clone()).at(random::vector(rng) * 40.0))
                .ok();
        }
        let mut picker = device::picker();
        for step in 0..2 {
            let moved = DAffine3::from_translation(DVec3::X * f64::from(step));
            scene.set_parent_from_local(last.unwrap(), moved).unwrap();
            picker
                .render(&scene, &view_of(DVec3::ZERO, 0.01 * f64::from(step), 200.0), &PLAIN)
                .unwrap();
        }
        let cost = picker.last_cost();
        (cost.bytes_written, cost.commands)
    });
    assert_eq!(small, large);
    let (bytes, commands) = large;
    assert!(bytes < 1024 && commands <= 100, "{large:?}");
}

/// Tubes of triangles that each run a tube's whole length, in one mesh. Many reach out of the image.
fn thin_pipes() -> Scene {
    const SIDES: u32 = 24;
    let rng = &mut Rng::with_seed(9);
    let mut positions = Vec::new();
    let mut triangles = Vec::new();
    for pipe in 0..60 {
        let center = random::vector(rng) * 4.0;
        let axis = if pipe % 2 == 0 {
            DVec3::AXES[pipe % 3]
        } else {
            random::vector(rng).normalize()
        };
        let (u, v) = axis.any_orthonormal_pair();
        let first = positions.len() as u32;
        for side in 0..SIDES {
            let (sine, cosine) = (std::f64::consts::TAU * f64::from(side) / f64::from(SIDES)).sin_cos();
            let on_ring = center + (u * cosine + v * sine) * 0.3;
            positions.extend([on_ring - axis * 8.0, on_ring + axis * 8.0]);
            let [own, next] = [side, (side + 1) % SIDES].map(|side| first + 2 * side);
            triangles.extend([[own, next, next + 1], [own, next + 1, own + 1]]);
        }
    }
    let mut scene = Scene::new();
    scene
        .add(None, Node::default().shape(Shape::mesh(positions, triangles).unwrap()))
        .unwrap();
    scene
}

#[test]
fn long_thin_triangles_leave_no_gap_in_a_frame_or_in_a_redrawn_pixel() {
    let scene = thin_pipes();
    let mut picker = device::picker();
    Path::WithCompute.force(&mut picker);
    for angle in [0.0, 0.7, 2.0] {
        let camera = Camera::new(DVec3::new(f64::sin(angle), 0.0, f64::cos(angle)) * 40.0, DVec3::ZERO);
        let view = camera
            .projection(Projection::Perspective { fov_y_degrees: 15.0 })
            .view(SIZE)
            .unwrap();
        let pixels: Vec<_> = view.rect.pixels().step_by(97).collect();
        let redrawn: Vec<_> = pixels
            .iter()
            .map(|&pixel| picker.pick(&scene, &view, pixel).unwrap())
            .collect();
        assert!(redrawn.iter().flatten().all(|pick| pick.verdict.may_drag()));

        let audit = picker.validate(&scene, &view).unwrap();
        let compared = audit.rect.pixels().zip(&audit.map);
        for (pixel, _) in compared.filter(|(_, agreement)| **agreement == Agreement::Disagree) {
            // SwiftShader writes wrong depths for a clipped sliver, as docs/accuracy.md explains. That is no gap.
            assert!(picker.device().name.contains("SwiftShader"), "at {pixel}");
            let pick = picker.pick(&scene, &view, pixel).unwrap().unwrap();
            assert_eq!(pick.verdict, Verdict::Refuted(Reason::Depth), "at {pixel}");
        }
        assert!(
            audit.hits > audit.pixels / 2 && audit.edge < audit.pixels / 10,
            "{}",
            audit.edge
        );
    }
}
