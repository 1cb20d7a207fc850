//! The meshopt and Draco codecs.

use std::collections::BTreeMap;

use draco_core::{DecodeLimits, DecoderBuffer, FaceIndex, Mesh, MeshDecoder};

use super::schema::{Draco, Meshopt};
use crate::formats::{Parsed, fail};

/// More than either codec makes of one byte.
const EXPANSION: usize = 4096;

fn vertices(bytes: &[u8], count: usize, stride: usize) -> Parsed<Vec<u32>> {
    #[derive(Clone, Copy)]
    struct Row<const N: usize>([u32; N]);
    impl<const N: usize> Default for Row<N> {
        fn default() -> Self {
            Self([0; N])
        }
    }
    // The safe decoder takes the stride as a type.
    macro_rules! by_words {
        ($($words:literal)*) => {
            match stride {
                $(_ if stride == 4 * $words => Ok(meshopt::decode_vertex_buffer::<Row<$words>>(bytes, count)?.iter().flat_map(|row| row.0).collect()),)*
                _ => fail!("a byteStride of {stride} is not read"),
            }
        };
    }
    by_words!(1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26 27 28 29 30 31 32
        33 34 35 36 37 38 39 40 41 42 43 44 45 46 47 48 49 50 51 52 53 54 55 56 57 58 59 60 61 62 63 64)
}

pub(super) fn meshopt(bytes: &[u8], it: &Meshopt) -> Parsed<Vec<u8>> {
    let (count, stride) = (it.count, it.byte_stride);
    if count.saturating_mul(stride.max(4)) / EXPANSION > bytes.len() {
        fail!(
            "a meshopt count of {count} is more than its {} bytes can hold",
            bytes.len()
        );
    }
    let decode = || {
        let narrow = |indices: Vec<u32>| {
            indices
                .into_iter()
                .flat_map(|index| index.to_le_bytes().into_iter().take(stride))
                .collect()
        };
        match (it.mode.as_str(), stride) {
            ("TRIANGLES", 2 | 4) if count.is_multiple_of(3) => {
                return Ok(narrow(meshopt::decode_index_buffer(bytes, count)?));
            }
            ("INDICES", 2 | 4) => return Ok(narrow(meshopt::decode_index_sequence(bytes, count)?)),
            ("ATTRIBUTES", _) => {}
            (mode, _) => fail!("mode {mode:?} with {count} rows of {stride} bytes is not valid"),
        }
        let mut words = vertices(bytes, count, stride)?;
        match (it.filter.as_str(), stride) {
            ("" | "NONE", _) => {}
            ("OCTAHEDRAL", 4) => meshopt::decode_filter_oct::<i8>(bytemuck::cast_slice_mut(&mut words)),
            ("OCTAHEDRAL", 8) => meshopt::decode_filter_oct::<i16>(bytemuck::cast_slice_mut(&mut words)),
            ("COLOR", 4) => meshopt::decode_filter_color::<i8>(bytemuck::cast_slice_mut(&mut words)),
            ("COLOR", 8) => meshopt::decode_filter_color::<i16>(bytemuck::cast_slice_mut(&mut words)),
            ("QUATERNION", 8) => meshopt::decode_filter_quat(bytemuck::cast_slice_mut(&mut words)),
            ("EXPONENTIAL", _) => meshopt::decode_filter_exp::<1>(bytemuck::cast_slice_mut(&mut words)),
            (filter, _) => fail!("filter {filter:?} with a byteStride of {stride} is not valid"),
        }
        Ok(bytemuck::cast_slice(&words).to_vec())
    };
    decode().map_err(|fault| fault.within("meshopt"))
}

/// A mesh's indices, and each attribute's numbers and width by name.
pub(super) type Decoded<'a> = (Vec<u32>, BTreeMap<&'a str, (Vec<f64>, usize)>);

pub(super) fn draco<'a>(bytes: &[u8], it: &'a Draco) -> Parsed<Decoded<'a>> {
    let (mut mesh, mut limits, most) = (Mesh::new(), DecodeLimits::default(), (bytes.len() * EXPANSION) as u64);
    (limits.max_points, limits.max_faces) = (limits.max_points.min(most / 16), limits.max_faces.min(most / 16));
    limits.max_decoded_bytes = limits.max_decoded_bytes.min(most * 4);
    MeshDecoder::new()
        .decode(&mut DecoderBuffer::new(bytes).with_limits(limits), &mut mesh)
        .map_err(|error| format!("Draco: {error}"))?;
    let indices = (0..mesh.num_faces() as u32)
        .flat_map(|face| mesh.face(FaceIndex(face)).map(|corner| corner.0))
        .collect();
    let attribute = |(name, &id): (&'a String, &u32)| {
        let attribute = mesh
            .attribute_by_unique_id(id)
            .ok_or_else(|| format!("Draco: attribute {name:?} is missing"))?;
        let width = usize::from(attribute.num_components()).min(4);
        Ok((
            name.as_str(),
            (
                attribute
                    .read_f32s(mesh.num_points(), width)
                    .into_iter()
                    .map(f64::from)
                    .collect(),
                width,
            ),
        ))
    };
    Ok((indices, it.attributes.iter().map(attribute).collect::<Parsed<_>>()?))
}
