//! The files that the viewer's tests of whole jobs open.

/// Two glycines along X, carbon monoxide 3.5 Å above the first one's N, a zinc ion that the file bonds to the second one's C, and
/// water. The ligand's C is atom 6, at (0, 3.5, 0).
pub fn bound_ligand() -> String {
    let atoms = [
        ("ATOM", "N", "GLY", 1, [0.0, 0.0, 0.0]),
        ("ATOM", "CA", "GLY", 1, [1.4, -0.5, 0.0]),
        ("ATOM", "C", "GLY", 1, [2.8, 0.0, 0.0]),
        ("ATOM", "N", "GLY", 2, [4.0, -0.6, 0.0]),
        ("ATOM", "CA", "GLY", 2, [5.4, 0.0, 0.0]),
        ("ATOM", "C", "GLY", 2, [6.8, -0.5, 0.0]),
        ("HETATM", "C", "CMO", 3, [0.0, 3.5, 0.0]),
        ("HETATM", "O", "CMO", 3, [-1.1, 3.5, 0.0]),
        ("HETATM", "ZN", "ZN", 4, [6.8, 1.6, 0.0]),
        ("HETATM", "O", "HOH", 5, [5.0, 3.0, 0.0]),
    ];
    let line = |(serial, (record, name, residue, number, [x, y, z])): (u32, (&str, &str, &str, u32, [f64; 3]))| {
        format!("{record:<6}{serial:>5}  {name:<3} {residue:>3} A{number:>4}    {x:8.3}{y:8.3}{z:8.3}\n")
    };
    (1..)
        .zip(atoms)
        .map(line)
        .chain(["CONECT    9    6\nEND\n".into()])
        .collect()
}

/// A table of 41 × 41 ground points, 1 apart, that rise by 10% towards +X. Every fourth has a point of a tree 5 above it.
pub fn wooded_slope() -> String {
    let mut table = String::from("x,y,z,classification\n");
    for index in 0..41 * 41 {
        let (x, y) = (f64::from(index % 41), index / 41);
        table += &format!("{x},{y},{},2\n", x / 10.0);
        if index % 4 == 1 {
            table += &format!("{x},{y},{},5\n", x / 10.0 + 5.0);
        }
    }
    table
}

/// An STL of a pyramid that stands on z = 0, and is 20 × 10 × 10.
pub fn pyramid() -> String {
    let corners = ["0 0 0", "20 0 0", "0 10 0", "0 0 10"];
    let facet = |face: [usize; 3]| {
        let vertices: String = face.map(|corner| format!("vertex {}\n", corners[corner])).concat();
        format!("facet normal 0 0 0\nouter loop\n{vertices}endloop\nendfacet\n")
    };
    format!(
        "solid a\n{}endsolid a\n",
        [[0, 2, 1], [0, 1, 3], [0, 3, 2], [1, 2, 3]].map(facet).concat()
    )
}
