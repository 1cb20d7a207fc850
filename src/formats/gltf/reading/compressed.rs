//! The meshopt and Draco codecs. What a stream claims to hold is checked against its size before it is decoded.

use draco_core::{DecodeLimits, DecoderBuffer, FaceIndex, Mesh, MeshDecoder};

use crate::formats::gltf::schema::{Draco, Meshopt};
use crate::formats::{Parsed, fail};

/// An upper bound on how many bytes either codec decodes from one compressed byte.
const EXPANSION: usize = 4096;

/// Decodes a meshopt vertex buffer. The result is 32-bit words, so that it is aligned for meshopt's filters.
fn vertices(bytes: &[u8], count: usize, stride: usize) -> Parsed<Vec<u32>> {
    #[derive(Clone, Copy)]
    struct Row<const N: usize>([u32; N]);
    impl<const N: usize> Default for Row<N> {
        fn default() -> Self {
            Self([0; N])
        }
    }
    // The safe decoder gets the stride from its type parameter, so each stride needs its own match arm.
    macro_rules! by_words {
        ($($words:literal)*) => {
            match stride {
                $(_ if stride == 4 * $words => {
                    let rows = meshopt::decode_vertex_buffer::<Row<$words>>(bytes, count)?;
                    Ok(rows.iter().flat_map(|row| row.0).collect())
                })*
                _ => fail!("a byteStride of {stride} is not read"),
            }
        };
    }
    by_words!(1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26 27 28 29 30 31 32
        33 34 35 36 37 38 39 40 41 42 43 44 45 46 47 48 49 50 51 52 53 54 55 56 57 58 59 60 61 62 63 64)
}

/// Decompresses a buffer view that meshopt compressed.
pub(crate) fn meshopt(bytes: &[u8], view: &Meshopt) -> Parsed<Vec<u8>> {
    let count = view.count;
    if count.saturating_mul(view.byte_stride.max(4)) / EXPANSION > bytes.len() {
        fail!(
            "a meshopt count of {count} is more than its {} bytes can hold",
            bytes.len()
        );
    }
    decode_meshopt(bytes, view).map_err(|fault| fault.within("meshopt"))
}

fn decode_meshopt(bytes: &[u8], view: &Meshopt) -> Parsed<Vec<u8>> {
    let count = view.count;
    let stride = view.byte_stride;
    match (view.mode.as_str(), stride) {
        ("TRIANGLES", 2 | 4) if count.is_multiple_of(3) => {
            Ok(index_bytes(meshopt::decode_index_buffer(bytes, count)?, stride))
        }
        ("INDICES", 2 | 4) => Ok(index_bytes(meshopt::decode_index_sequence(bytes, count)?, stride)),
        ("ATTRIBUTES", _) => {
            let mut words = vertices(bytes, count, stride)?;
            undo_filter(&mut words, &view.filter, stride)?;
            Ok(bytemuck::cast_slice(&words).to_vec())
        }
        (mode, _) => fail!("mode {mode:?} with {count} rows of {stride} bytes is not valid"),
    }
}

/// Encodes indices as little-endian integers of `size` bytes each.
fn index_bytes(indices: Vec<u32>, size: usize) -> Vec<u8> {
    indices
        .into_iter()
        .flat_map(|index| index.to_le_bytes().into_iter().take(size))
        .collect()
}

fn undo_filter(words: &mut [u32], filter: &str, stride: usize) -> Parsed<()> {
    match (filter, stride) {
        ("" | "NONE", _) => {}
        ("OCTAHEDRAL", 4) => meshopt::decode_filter_oct::<i8>(bytemuck::cast_slice_mut(words)),
        ("OCTAHEDRAL", 8) => meshopt::decode_filter_oct::<i16>(bytemuck::cast_slice_mut(words)),
        ("COLOR", 4) => meshopt::decode_filter_color::<i8>(bytemuck::cast_slice_mut(words)),
        ("COLOR", 8) => meshopt::decode_filter_color::<i16>(bytemuck::cast_slice_mut(words)),
        ("QUATERNION", 8) => meshopt::decode_filter_quat(bytemuck::cast_slice_mut(words)),
        ("EXPONENTIAL", _) => meshopt::decode_filter_exp::<1>(bytemuck::cast_slice_mut(words)),
        _ => fail!("filter {filter:?} with a byteStride of {stride} is not valid"),
    }
    Ok(())
}

pub(super) struct DracoMesh<'a> {
    /// Three vertex indices for each triangle.
    pub indices: Vec<u32>,
    pub attributes: Vec<DracoAttribute<'a>>,
}

pub(super) struct DracoAttribute<'a> {
    pub name: &'a str,
    /// The attribute's values, with `width` numbers for each vertex.
    pub numbers: Vec<f64>,
    pub width: usize,
}

pub(crate) fn draco<'a>(bytes: &[u8], extension: &'a Draco) -> Parsed<DracoMesh<'a>> {
    let mut mesh = Mesh::new();
    MeshDecoder::new()
        .decode(
            &mut DecoderBuffer::new(bytes).with_limits(draco_limits(bytes)),
            &mut mesh,
        )
        .map_err(|error| format!("Draco: {error}"))?;
    let faces = (0..mesh.num_faces() as u32).map(|face| mesh.face(FaceIndex(face)));
    let indices = faces.flat_map(|face| face.map(|corner| corner.0)).collect();

    let mut attributes = Vec::new();
    for (name, &id) in &extension.attributes {
        let Some(attribute) = mesh.attribute_by_unique_id(id) else {
            fail!("Draco: attribute {name:?} is missing");
        };
        let width = usize::from(attribute.num_components()).min(4);
        let floats = attribute.read_f32s(mesh.num_points(), width);
        let numbers = floats.into_iter().map(f64::from).collect();
        attributes.push(DracoAttribute { name, numbers, width });
    }
    Ok(DracoMesh { indices, attributes })
}

/// The decoder's own limits, lowered to what these bytes could hold.
fn draco_limits(bytes: &[u8]) -> DecodeLimits {
    let expanded = (bytes.len() * EXPANSION) as u64;
    let mut limits = DecodeLimits::default();
    limits.max_points = limits.max_points.min(expanded / 16);
    limits.max_faces = limits.max_faces.min(expanded / 16);
    limits.max_decoded_bytes = limits.max_decoded_bytes.min(expanded * 4);
    limits
}
