//! The parts of glTF's JSON that are read. Everything else is ignored.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde::de::IgnoredAny;

/// Defines structs whose JSON keys are in camel case, and are all optional.
macro_rules! objects {
    ($($name:ident { $($(#[$attribute:meta])* $key:ident: $type:ty,)* })*) => {$(
        #[derive(Debug, Default, Deserialize)]
        #[serde(default, rename_all = "camelCase")]
        pub(super) struct $name {
            $($(#[$attribute])* pub $key: $type,)*
        }
    )*};
}

pub(super) type Attributes = BTreeMap<String, usize>;

objects! {
    Root {
        asset: Asset,
        extensions_required: Vec<String>,
        extensions_used: Vec<String>,
        extensions: BTreeMap<String, IgnoredAny>,
        scene: Option<usize>,
        scenes: Vec<Scene>,
        nodes: Vec<Node>,
        meshes: Vec<Mesh>,
        skins: Vec<Skin>,
        animations: Vec<Animation>,
        materials: Vec<Material>,
        textures: Vec<Texture>,
        images: Vec<Image>,
        samplers: Vec<Sampler>,
        accessors: Vec<Accessor>,
        buffer_views: Vec<View>,
        buffers: Vec<Buffer>,
    }

    Asset {
        version: String,
        min_version: Option<String>,
    }

    Scene {
        nodes: Vec<u32>,
    }

    Node {
        name: Option<String>,
        children: Vec<u32>,
        mesh: Option<usize>,
        skin: Option<usize>,
        matrix: Option<Box<[f64; 16]>>,
        translation: [f64; 3],
        rotation: [f64; 4],
        scale: Option<[f64; 3]>,
        weights: Option<Vec<f64>>,
        extensions: NodeExtensions,
    }

    NodeExtensions {
        #[serde(rename = "EXT_mesh_gpu_instancing")]
        instancing: Option<Instancing>,
        #[serde(rename = "KHR_node_visibility")]
        visibility: Visibility,
    }

    Visibility {
        visible: Option<bool>,
    }

    Instancing {
        attributes: Attributes,
    }

    Mesh {
        name: Option<String>,
        primitives: Vec<Primitive>,
        weights: Vec<f64>,
    }

    Primitive {
        attributes: Attributes,
        indices: Option<usize>,
        material: Option<usize>,
        mode: Option<u32>,
        targets: Vec<Attributes>,
        extensions: PrimitiveExtensions,
    }

    PrimitiveExtensions {
        #[serde(rename = "KHR_draco_mesh_compression")]
        draco: Option<Draco>,
    }

    Draco {
        buffer_view: usize,
        attributes: BTreeMap<String, u32>,
    }

    Skin {
        joints: Vec<u32>,
        inverse_bind_matrices: Option<usize>,
    }

    Animation {
        channels: Vec<Channel>,
        samplers: Vec<Keys>,
    }

    Channel {
        sampler: usize,
        target: ChannelTarget,
    }

    ChannelTarget {
        node: Option<u32>,
        path: String,
        extensions: ChannelTargetExtensions,
    }

    ChannelTargetExtensions {
        #[serde(rename = "KHR_animation_pointer")]
        pointer: Pointer,
    }

    Pointer {
        pointer: String,
    }

    Keys {
        input: usize,
        output: usize,
        interpolation: String,
    }

    Material {
        pbr_metallic_roughness: Base,
        alpha_mode: String,
        alpha_cutoff: Option<f32>,
        double_sided: bool,
        extensions: MaterialExtensions,
    }

    MaterialExtensions {
        #[serde(rename = "KHR_materials_pbrSpecularGlossiness")]
        glossy: Option<Base>,
    }

    Base {
        #[serde(alias = "diffuseFactor")]
        base_color_factor: Option<[f32; 4]>,
        #[serde(alias = "diffuseTexture")]
        base_color_texture: Option<TextureUse>,
    }

    TextureUse {
        index: usize,
        tex_coord: u32,
        extensions: TextureUseExtensions,
    }

    TextureUseExtensions {
        #[serde(rename = "KHR_texture_transform")]
        transform: TextureTransform,
    }

    TextureTransform {
        offset: [f64; 2],
        rotation: f64,
        scale: Option<[f64; 2]>,
        tex_coord: Option<u32>,
    }

    Texture {
        source: Option<usize>,
        sampler: Option<usize>,
        extensions: TextureExtensions,
    }

    TextureExtensions {
        #[serde(rename = "EXT_texture_webp")]
        webp: Option<Box<Texture>>,
    }

    Image {
        uri: Option<String>,
        buffer_view: Option<usize>,
    }

    Sampler {
        mag_filter: u32,
        wrap_s: u32,
        wrap_t: u32,
    }

    Accessor {
        buffer_view: Option<usize>,
        byte_offset: usize,
        component_type: u32,
        normalized: bool,
        count: usize,
        #[serde(rename = "type")]
        shape: String,
        sparse: Option<Sparse>,
    }

    Sparse {
        count: usize,
        indices: SparsePart,
        values: SparsePart,
    }

    SparsePart {
        buffer_view: usize,
        byte_offset: usize,
        component_type: u32,
    }

    View {
        buffer: usize,
        byte_offset: usize,
        byte_length: usize,
        byte_stride: usize,
        extensions: ViewExtensions,
    }

    ViewExtensions {
        #[serde(rename = "EXT_meshopt_compression", alias = "KHR_meshopt_compression")]
        meshopt: Option<Meshopt>,
    }

    Meshopt {
        buffer: usize,
        byte_offset: usize,
        byte_length: usize,
        byte_stride: usize,
        count: usize,
        mode: String,
        filter: String,
    }

    Buffer {
        uri: Option<String>,
        byte_length: usize,
        extensions: BufferExtensions,
    }

    BufferExtensions {
        #[serde(rename = "EXT_meshopt_compression", alias = "KHR_meshopt_compression")]
        meshopt: Fallback,
    }

    Fallback {
        fallback: bool,
    }
}

impl ChannelTarget {
    /// The animated node and the path of its animated property. Also resolves a `KHR_animation_pointer` target, such as
    /// `/nodes/3/rotation`.
    pub fn node_and_path(&self) -> Option<(u32, &str)> {
        if self.path != "pointer" {
            return Some((self.node?, &self.path));
        }
        let (node, path) = self
            .extensions
            .pointer
            .pointer
            .strip_prefix("/nodes/")?
            .split_once('/')?;
        Some((node.parse().ok()?, path))
    }
}
