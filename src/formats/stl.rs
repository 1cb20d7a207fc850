//! STL, binary or text.

use glam::{DVec3, Vec3};

use super::{Parsed, Reader, fail, text};
use crate::scene::{Model, Positions, Topology};

pub(super) fn read(bytes: Vec<u8>, reader: &Reader) -> Parsed<Model> {
    // A binary file's header may begin with "solid" too, so its length decides first.
    let count = bytes
        .get(80..84)
        .map(|count| u64::from(u32::from_le_bytes(bytemuck::pod_read_unaligned(count))));
    // Some writers never go back to fill the count in.
    let rows = (bytes.len() as u64).saturating_sub(84);
    let count = count.map(|count| {
        if count == 0 && rows.is_multiple_of(50) {
            rows / 50
        } else {
            count
        }
    });
    let positions = match count.filter(|count| 84 + 50 * count <= bytes.len() as u64) {
        Some(count) if count > 0 => {
            let corners = bytes[84..].as_chunks::<50>().0[..count as usize]
                .iter()
                .flat_map(|facet| facet[12..48].as_chunks::<12>().0);
            let corner =
                |bytes: &[u8; 12]| Vec3::from(bytemuck::cast::<_, [[u8; 4]; 3]>(*bytes).map(f32::from_le_bytes));
            Positions::Single(corners.map(corner).collect())
        }
        _ => match (text::unmarked(&bytes)?, count) {
            (text, Some(0)) if text.contains(&0) => fail!("its header counts no triangles"),
            (text, Some(count)) if text.contains(&0) => {
                fail!(
                    "it is cut short: {count} triangles need {} bytes, and it has {}",
                    84 + 50 * count,
                    bytes.len()
                )
            }
            (text, _) => Positions::Double(facets(&text, reader)?),
        },
    };
    let triangles = (0..(positions.len() / 3) as u32)
        .map(|triangle| [0, 1, 2].map(|corner| 3 * triangle + corner))
        .collect();
    Ok(Model::of(positions.into(), Topology::Triangles(triangles))?)
}

fn facets(text: &[u8], reader: &Reader) -> Parsed<Vec<DVec3>> {
    let (mut corners, mut closed, mut lines) = (Vec::new(), 0, text::lines(text, reader));
    let mut read = |line: &[u8]| {
        let mut words = text::words(line);
        while let Some(word) = words.next() {
            match &text::keyword(word).0[..] {
                // The rest of the line is a name, unless the whole file is one line.
                b"solid" | b"endsolid" if line.len() < 256 => break,
                b"vertex" => corners.push(text::point(&mut words)?),
                b"endloop" | b"endfacet" if ![0, 3].contains(&(corners.len() - closed)) => {
                    fail!("a facet must have three vertices")
                }
                b"endloop" | b"endfacet" => closed = corners.len(),
                _ => {}
            }
        }
        Ok(())
    };
    lines.try_for_each(|(number, line)| read(line).map_err(|fault| fault.at(number)))?;
    let last = text
        .strip_suffix(b"\x1a")
        .unwrap_or(text)
        .trim_ascii_end()
        .rsplit(|&byte| byte == b'\n' || byte == b'\r')
        .next()
        .unwrap_or_default()
        .to_ascii_lowercase();
    if closed != corners.len() || (closed > 0 && memchr::memmem::find(&last, b"end").is_none()) {
        return Err(super::Fault::from("it is cut short in the middle of a facet").at(lines.number));
    }
    Ok(corners)
}
