use base64::Engine;
use serde_json::{Value, json};
use truepick::Scene;

use super::folder::{Folder, assert_nothing_at, assert_refused, hit_at};

const CORNERS: [f32; 12] = [-4.0, -4.0, 0.0, 4.0, -4.0, 0.0, 4.0, 4.0, 0.0, -4.0, 4.0, 0.0];

pub struct Gltf {
    pub json: Value,
    binary: Vec<u8>,
}

impl Gltf {
    /// A square of ±4 that faces +Z: node 1, under node 0.
    pub fn tile() -> Self {
        let nodes = json!([{"name": "root", "children": [1]}, {"name": "tile", "mesh": 0}]);
        let meshes = json!([{"primitives": [{"attributes": {"POSITION": 0}, "indices": 1}]}]);
        let json = json!({"asset": {"version": "2.0"}, "scene": 0, "scenes": [{"nodes": [0]}], "nodes": nodes, "meshes": meshes, "accessors": [], "bufferViews": []});
        let mut gltf = Self {
            json,
            binary: Vec::new(),
        };
        gltf.floats("VEC3", &CORNERS);
        gltf.accessor("SCALAR", 5121, 6, &[0, 1, 2, 0, 2, 3]);
        (gltf.json["accessors"][0]["min"], gltf.json["accessors"][0]["max"]) = (json!([-4, -4, 0]), json!([4, 4, 0]));
        gltf
    }

    fn push(&mut self, list: &str, value: Value) -> usize {
        self.json[list]
            .as_array_mut()
            .map(|list| (list.len(), list.push(value)).0)
            .unwrap()
    }

    fn view(&mut self, bytes: &[u8]) -> usize {
        let view = json!({"buffer": 0, "byteOffset": self.binary.len(), "byteLength": bytes.len()});
        self.binary.extend(bytes);
        self.binary.resize(self.binary.len().next_multiple_of(4), 0);
        self.push("bufferViews", view)
    }

    fn accessor(&mut self, shape: &str, component: u32, count: usize, bytes: &[u8]) -> usize {
        let view = self.view(bytes);
        self.push(
            "accessors",
            json!({"bufferView": view, "componentType": component, "count": count, "type": shape}),
        )
    }

    pub fn floats(&mut self, shape: &str, values: &[f32]) -> usize {
        let width = if shape == "MAT4" {
            16
        } else {
            shape[3..].parse().unwrap_or(1)
        };
        self.accessor(shape, 5126, values.len() / width, bytemuck::cast_slice(values))
    }

    fn primitive(&mut self) -> &mut Value {
        &mut self.json["meshes"][0]["primitives"][0]
    }

    pub fn instanced(mut self) -> Self {
        let moves = self.floats("VEC3", &[-5.0, 0.0, 0.0, 5.0, 0.0, 0.0]);
        self.json["nodes"][1]["extensions"] =
            json!({"EXT_mesh_gpu_instancing": {"attributes": {"TRANSLATION": moves}}});
        self.json["extensionsUsed"] = json!(["EXT_mesh_gpu_instancing"]);
        self
    }

    /// Binds the tile to node 2, its sibling.
    pub fn skin(&mut self) {
        self.primitive()["attributes"]["JOINTS_0"] = self.accessor("VEC4", 5121, 4, &[0; 16]).into();
        self.primitive()["attributes"]["WEIGHTS_0"] = self.floats("VEC4", &[1.0, 0.0, 0.0, 0.0].repeat(4)).into();
        self.json["nodes"] = json!([{"name": "root", "children": [1, 2]}, {"mesh": 0, "skin": 0, "translation": [0, 0, -7]}, {"name": "joint"}]);
        self.json["skins"] = json!([{"joints": [2]}]);
    }

    /// With the buffer at a URI, or else in a data URI.
    pub fn text(&self, uri: Option<&str>) -> String {
        let (mut json, data) = (
            self.json.clone(),
            format!(
                "data:application/octet-stream;base64,{}",
                base64::prelude::BASE64_STANDARD.encode(&self.binary)
            ),
        );
        json["buffers"] = json!([{"byteLength": self.binary.len(), "uri": uri.unwrap_or(&data)}]);
        json.to_string()
    }

    pub fn glb(&self) -> Vec<u8> {
        let mut json = self.json.clone();
        json["buffers"] = json!([{"byteLength": self.binary.len()}]);
        let json = format!("{json}{}", " ".repeat(3 - (json.to_string().len() + 3) % 4));
        let word = |value: usize| (value as u32).to_le_bytes();
        [
            &b"glTF"[..],
            &word(2),
            &word(28 + json.len() + self.binary.len()),
            &word(json.len()),
            b"JSON",
            json.as_bytes(),
            &word(self.binary.len()),
            b"BIN\0",
            &self.binary,
        ]
        .concat()
    }

    #[track_caller]
    fn open(&self) -> Scene {
        Folder::new().open("a.glb", self.glb())
    }
}

fn changed(change: impl FnOnce(&mut Gltf)) -> Gltf {
    let mut gltf = Gltf::tile();
    change(&mut gltf);
    gltf
}

#[test]
fn every_container_gives_the_hierarchy_with_its_names_and_numbers() {
    let (folder, gltf) = (
        Folder::new(),
        changed(|gltf| gltf.json["nodes"][0]["translation"] = json!([0, 0, 0.1])),
    );
    folder.write("my data.bin", &gltf.binary);
    for scene in [
        gltf.open(),
        folder.open("a.gltf", gltf.text(None)),
        folder.open("A.GLTF", format!("\u{feff}{}", gltf.text(Some("my%20data.bin")))),
    ] {
        let (hit, it) = hit_at(&scene, [-1.98, 1.98, 0.1]);
        assert_eq!(
            (hit.primitive, it.node, it.path),
            (Some(1), Some(1), vec![Some("root".into()), Some("tile".into())])
        );
    }
}

#[test]
fn every_primitive_mode_is_drawn() {
    let modes: [(u32, &[u8], [f64; 3], u32); 6] = [
        (0, &[0, 2], [4.0, 4.0, 0.0], 1),
        (1, &[0, 1, 2, 3], [1.0, 4.0, 0.0], 1),
        (2, &[0, 1, 2, 3], [-4.0, 1.0, 0.0], 3),
        (3, &[0, 1, 2], [4.0, 1.0, 0.0], 1),
        (5, &[0, 1, 3, 2], [3.0, 2.0, 0.0], 1),
        (6, &[0, 1, 2, 3], [-3.0, 2.0, 0.0], 1),
    ];
    for (mode, indices, point, primitive) in modes {
        let scene = changed(|gltf| {
            (gltf.primitive()["indices"], gltf.primitive()["mode"]) = (
                gltf.accessor("SCALAR", 5121, indices.len(), indices).into(),
                mode.into(),
            )
        })
        .open();
        assert_eq!(hit_at(&scene, point).0.primitive, Some(primitive), "mode {mode}");
    }
}

#[test]
fn sparse_interleaved_quantised_and_compressed_positions_are_the_same_tile() {
    let sparse = changed(|gltf| {
        let (indices, values) = (gltf.view(&[0, 1, 2, 3]), gltf.view(bytemuck::cast_slice(&CORNERS)));
        gltf.json["accessors"][0] = json!({"componentType": 5126, "count": 4, "type": "VEC3",
            "sparse": {"count": 4, "indices": {"bufferView": indices, "componentType": 5121}, "values": {"bufferView": values}}});
    });
    let quantised = changed(|gltf| {
        let rows: Vec<i16> = CORNERS
            .chunks(3)
            .flat_map(|corner| [corner[0] as i16 * 100, corner[1] as i16 * 100, 0, 77])
            .collect();
        gltf.primitive()["attributes"]["POSITION"] = gltf.accessor("VEC3", 5122, 4, bytemuck::cast_slice(&rows)).into();
        (
            gltf.json["bufferViews"][2]["byteStride"],
            gltf.json["nodes"][1]["scale"],
        ) = (json!(8), json!([0.01, 0.01, 0.01]));
        gltf.json["extensionsRequired"] = json!(["KHR_mesh_quantization"]);
    });
    let meshopt = changed(|gltf| {
        let vertices = meshopt::encode_vertex_buffer::<[f32; 3]>(bytemuck::cast_slice(&CORNERS)).unwrap();
        let view = gltf.view(&vertices);
        let mut packed = gltf.json["bufferViews"][view].clone();
        (packed["byteStride"], packed["count"], packed["mode"]) = (json!(12), json!(4), json!("ATTRIBUTES"));
        gltf.json["bufferViews"][0]["extensions"] = json!({"EXT_meshopt_compression": packed});
        gltf.binary[..48].fill(0);
    });
    let draco = changed(|gltf| {
        use draco_core::{
            DataType, EncoderBuffer, EncoderOptions, FaceIndex, GeometryAttributeType, Mesh, MeshEncoder,
            PointAttribute,
        };
        let (mut mesh, mut positions, mut encoder, mut bytes) = (
            Mesh::new(),
            PointAttribute::new(),
            MeshEncoder::new(),
            EncoderBuffer::new(),
        );
        positions.init(GeometryAttributeType::Position, 3, DataType::Float32, false, 4);
        positions.buffer_mut().write(0, bytemuck::cast_slice(&CORNERS));
        mesh.add_attribute(positions);
        mesh.set_num_faces(2);
        (0..2u32).for_each(|face| mesh.set_face(FaceIndex(face), [0, face + 1, face + 2].map(Into::into)));
        encoder.set_mesh(mesh);
        encoder.encode(&EncoderOptions::new(), &mut bytes).unwrap();
        gltf.primitive()["extensions"] = json!({"KHR_draco_mesh_compression": {"bufferView": gltf.view(bytes.data()), "attributes": {"POSITION": 0}}});
        gltf.binary[..48].fill(0);
    });
    for scene in [sparse, quantised, meshopt, draco].map(|gltf| gltf.open()) {
        hit_at(&scene, [-3.9, 3.8, 0.0]);
        assert_nothing_at(&scene, [4.1, 0.0, 0.0]);
    }
}

#[test]
fn an_instance_is_an_object_and_a_back_face_shows_only_if_the_material_says_so() {
    let it = hit_at(&Gltf::tile().instanced().open(), [6.0, 2.0, 0.0]).1;
    assert_eq!((it.node, it.instance), (Some(1), Some(1)));
    let mut turned = changed(|gltf| gltf.json["nodes"][0]["rotation"] = json!([0, 1, 0, 0]));
    assert_nothing_at(&turned.open(), [1.0, 2.0, 0.0]);
    (turned.json["materials"], turned.primitive()["material"]) = (json!([{"doubleSided": true}]), json!(0));
    hit_at(&turned.open(), [1.0, 2.0, 0.0]);
}

#[test]
fn a_rounded_rotation_is_used_as_written_and_a_long_one_is_shortened() {
    let cosine = |half: f64| {
        let scene = changed(|gltf| gltf.json["nodes"][0]["rotation"] = json!([0, 0, half, half])).open();
        let (hit, _) = hit_at(&scene, [1.0, 2.0, 0.0]);
        scene.world_from_local(hit.object).unwrap().matrix3.x_axis.x
    };
    let rounded = (0.5f64.sqrt() * 1e7).round() / 1e7;
    assert!((cosine(rounded) - (1.0 - 2.0 * rounded * rounded)).abs() < 1e-15);
    assert!(cosine(3.0).abs() < 1e-15);
}

/// The texture's left half is clear, and its right half solid.
fn leaf(mode: &str, offset: f64, filter: u32) -> Gltf {
    changed(|gltf| {
        let mut png = std::io::Cursor::new(Vec::new());
        image::write_buffer_with_format(
            &mut png,
            &[9, 9, 9, 0, 9, 200, 9, 255],
            2,
            1,
            image::ColorType::Rgba8,
            image::ImageFormat::Png,
        )
        .unwrap();
        gltf.json["images"] = json!([{"bufferView": gltf.view(png.get_ref()), "mimeType": "image/png"}]);
        (gltf.json["samplers"], gltf.json["textures"]) =
            (json!([{"magFilter": filter}]), json!([{"source": 0, "sampler": 0}]));
        let texture = json!({"index": 0, "extensions": {"KHR_texture_transform": {"offset": [offset, 0]}}});
        gltf.json["materials"] = json!([{"alphaMode": mode, "pbrMetallicRoughness": {"baseColorTexture": texture}}]);
        gltf.primitive()["attributes"]["TEXCOORD_0"] =
            gltf.floats("VEC2", &[0.0, 1.0, 1.0, 1.0, 1.0, 0.0, 0.0, 0.0]).into();
        gltf.primitive()["material"] = json!(0);
    })
}

#[test]
fn a_pick_passes_through_what_alpha_cuts_out() {
    for (offset, solid, filter) in [(0.0, 2.0, 9728), (0.5, -2.0, 9728), (0.0, 2.0, 9729)] {
        let scene = leaf("MASK", offset, filter).open();
        assert!((hit_at(&scene, [solid, 1.0, 0.0]).0.uv.unwrap().x - (solid + 4.0) / 8.0).abs() < 1e-12);
        assert_nothing_at(&scene, [-solid, 1.0, 0.0]);
    }
    let mut glass = leaf("BLEND", 0.0, 9728).open();
    hit_at(&glass, [-2.0, 1.0, 0.0]);
    glass.set_skip_transparent(true);
    assert_nothing_at(&glass, [2.0, 1.0, 0.0]);
}

#[test]
fn vertex_alpha_cuts_out_too() {
    let scene = changed(|gltf| {
        gltf.primitive()["attributes"]["COLOR_0"] = gltf
            .floats(
                "VEC4",
                &[0.0, 1.0, 1.0, 0.0].map(|alpha| [1.0, 0.0, 0.0, alpha]).concat(),
            )
            .into();
        (gltf.json["materials"], gltf.primitive()["material"]) =
            (json!([{"alphaMode": "MASK", "alphaCutoff": 0.75}]), json!(0));
    })
    .open();
    hit_at(&scene, [2.2, 1.0, 0.0]);
    assert_nothing_at(&scene, [1.8, 1.0, 0.0]);
}

#[test]
fn an_instance_that_is_not_finite_is_hidden_and_the_scene_still_saves() {
    let (folder, mut gltf) = (Folder::new(), Gltf::tile().instanced());
    gltf.json["nodes"][1]["extensions"]["EXT_mesh_gpu_instancing"]["attributes"]["TRANSLATION"] =
        gltf.floats("VEC3", &[f32::NAN, 0.0, 0.0, 5.0, 0.0, 0.0]).into();
    folder.open("a.glb", gltf.glb()).save(folder.path("a.json")).unwrap();
    assert_eq!(
        hit_at(&Scene::open(folder.path("a.json")).unwrap(), [6.0, 2.0, 0.0])
            .1
            .instance,
        Some(1)
    );
}

#[test]
fn an_integer_may_be_written_as_a_float() {
    let gltf =
        changed(|gltf| (gltf.json["accessors"][0]["count"], gltf.json["nodes"][1]["mesh"]) = (json!(4.0), json!(0.0)));
    hit_at(&gltf.open(), [2.0, 1.0, 0.0]);
}

#[test]
fn a_bad_texture_or_an_appearance_extension_is_only_a_warning() {
    let mut gltf = leaf("OPAQUE", 0.0, 9728);
    (gltf.json["images"][0]["bufferView"], gltf.json["extensionsRequired"]) =
        (json!(0), json!(["KHR_materials_sheen"]));
    assert_eq!(gltf.open().warnings().len(), 2);
    hit_at(&gltf.open(), [2.0, 1.0, 0.0]);
}

#[test]
fn nodes_morphs_and_skins_are_picked_in_their_pose() {
    let animated = |node: u32,
                    path: &'static str,
                    interpolation: &'static str,
                    values: &'static [f32],
                    change: fn(&mut Gltf)| {
        changed(|gltf| {
            let (input, output) = (
                gltf.floats("SCALAR", &[0.0, 2.0]),
                gltf.floats(if path == "weights" { "SCALAR" } else { "VEC3" }, values),
            );
            let sampler = json!({"input": input, "output": output, "interpolation": interpolation});
            gltf.json["animations"] =
                json!([{"samplers": [sampler], "channels": [{"sampler": 0, "target": {"node": node, "path": path}}]}]);
            change(gltf);
        })
    };
    const RISE: &[f32] = &[0.0, 0.0, 0.0, 0.0, 0.0, 4.0];
    let morph = |gltf: &mut Gltf| {
        gltf.primitive()["targets"] = json!([{"POSITION": gltf.floats("VEC3", &[0.0, 0.0, 4.0].repeat(4))}])
    };

    const EASE: &[f32] = &[
        0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 4.0, 0.0, 0.0, 0.0,
    ];
    for (gltf, height) in [
        (animated(0, "translation", "LINEAR", RISE, |_| {}), 1.0),
        (animated(0, "translation", "STEP", RISE, |_| {}), 0.0),
        (animated(0, "translation", "CUBICSPLINE", EASE, |_| {}), 0.625),
        (animated(1, "weights", "LINEAR", &[0.0, 1.0], morph), 1.0),
        (animated(2, "translation", "LINEAR", RISE, Gltf::skin), 1.0),
    ] {
        let mut scene = gltf.open();
        hit_at(&scene, [1.0, 0.0, 0.0]);
        scene.set_time(Some(0.5)).unwrap();
        hit_at(&scene, [1.0 - height / 10.0, 0.0, height]);
        assert_eq!(scene.duration(), 2.0);
    }
}

#[test]
fn a_broken_or_oversized_gltf_is_refused_and_nothing_is_fetched() {
    let chain: Vec<_> = (1..2000)
        .map(|next| json!({"children": [next]}))
        .chain([json!({"mesh": 0})])
        .collect();
    for (pointer, value, words) in [
        ("/accessors/0/count", json!(400_000_000), "does not fit"),
        ("/accessors/0/count", json!(2), "out of range"),
        ("/accessors/1/count", json!(u64::MAX), "limit"),
        ("/nodes/0/children", json!([0, 1]), "cycle"),
        ("/nodes/0/children", json!([7]), "node 7 does not exist"),
        ("/nodes", json!(chain), "nested deeper"),
        ("/bufferViews/0/byteOffset", json!(u64::MAX), "past the end"),
        ("/asset/version", json!("1.0"), "only glTF 2"),
        ("/asset", json!({"version": "2.9", "minVersion": "2.9"}), "at least"),
    ] {
        assert_refused(
            "a.glb",
            changed(|gltf| *gltf.json.pointer_mut(pointer).unwrap() = value).glb(),
            words,
            None,
        );
    }
    assert_refused(
        "a.glb",
        changed(|gltf| gltf.json["extensionsRequired"] = json!(["ACME_voxels"])).glb(),
        "ACME_voxels",
        None,
    );
    assert_refused("a.glb", &Gltf::tile().glb()[..100], "cut short", None);
    assert_refused(
        "a.gltf",
        Gltf::tile().text(Some("https://example.invalid/a.bin")),
        "nothing is fetched",
        None,
    );
    assert_refused("a.gltf", Gltf::tile().text(Some("gone.bin")), "gone.bin", None);
}

#[test]
fn a_node_that_the_file_hides_stays_hidden_until_it_is_shown() {
    let mut gltf = Gltf::tile();
    gltf.json["nodes"][0]["extensions"] = json!({"KHR_node_visibility": {"visible": false}});
    gltf.json["extensionsRequired"] = json!(["KHR_node_visibility"]);
    let folder = Folder::new();
    let mut scene = folder.open("a.glb", gltf.glb());
    assert_nothing_at(&scene, [1.0, 2.0, 0.0]);
    scene
        .set_flags(scene.find("root").unwrap(), Default::default())
        .unwrap();
    for name in ["b.json", "b.glb"] {
        assert!(scene.save(folder.path(name)).unwrap().is_empty());
        hit_at(&Scene::open(folder.path(name)).unwrap(), [1.0, 2.0, 0.0]);
    }
}

#[test]
fn a_turned_child_of_a_flattened_node_is_drawn_as_its_shadow() {
    let mut gltf = Gltf::tile();
    gltf.json["nodes"][0]["scale"] = json!([1, 1, 0]);
    // 60° about Y, which halves its width.
    gltf.json["nodes"][1]["rotation"] = json!([0, 0.5, 0, 0.75f64.sqrt()]);
    let scene = Folder::new().open("a.glb", gltf.glb());
    hit_at(&scene, [1.9, 3.0, 0.0]);
    assert_nothing_at(&scene, [2.1, 3.0, 0.0]);
}

#[test]
fn what_is_ignored_and_might_move_geometry_is_warned_of() {
    let mut gltf = Gltf::tile();
    gltf.json["extensions"] = json!({"CESIUM_RTC": {"center": [8, 0, 0]}});
    gltf.json["extensionsUsed"] = json!(["KHR_materials_unlit"]);
    gltf.primitive()["attributes"]["NORMAL"] = gltf.floats("VEC3", &[0.0, 0.0, 1.0]).into();
    let scene = Folder::new().open("a.glb", gltf.glb());
    let [normal, centre] = scene.warnings() else {
        panic!("{:?}", scene.warnings());
    };
    assert!(normal.contains("NORMAL") && centre.contains("CESIUM_RTC"));
}

#[test]
fn an_animation_pointer_moves_and_hides_a_node() {
    let mut gltf = Gltf::tile();
    let times = gltf.floats("SCALAR", &[0.0, 2.0]);
    let rise = gltf.floats("VEC3", &[0.0, 0.0, 0.0, 0.0, 0.0, 4.0]);
    let shown = gltf.accessor("SCALAR", 5121, 2, &[1, 0]);
    let channel = |sampler: usize, pointer: &str| {
        let extensions = json!({"KHR_animation_pointer": {"pointer": pointer}});
        json!({"sampler": sampler, "target": {"path": "pointer", "extensions": extensions}})
    };
    gltf.json["animations"] = json!([{
        "samplers": [{"input": times, "output": rise}, {"input": times, "output": shown, "interpolation": "STEP"}],
        "channels": [channel(0, "/nodes/1/translation"), channel(1, "/nodes/0/extensions/KHR_node_visibility/visible")],
    }]);
    let mut scene = gltf.open();
    scene.set_time(Some(0.5)).unwrap();
    hit_at(&scene, [0.9, 0.0, 1.0]);
    scene.set_time(Some(2.0)).unwrap();
    assert_nothing_at(&scene, [0.0; 3]);
    scene.set_time(None).unwrap();
    hit_at(&scene, [1.0, 0.0, 0.0]);
}
