//! Writes small STEP files whose shapes are known on paper.

use truepick::glam::{DVec2, DVec3};

/// An entity's number, as the file writes it.
pub type Ref = String;

/// The outline of a knob as (radius, z), counter-clockwise. It is turned about Z. From the third corner to the fourth it is
/// a quarter circle about [`FILLET_CENTRE`]. So the knob has two planes, two cylinders, a torus and a cone.
pub const KNOB: [[f64; 2]; 6] = [[1.0, 0.0], [3.0, 0.0], [3.0, 2.0], [2.0, 3.0], [1.5, 3.0], [1.0, 2.5]];
pub const FILLET_CENTRE: [f64; 2] = [2.0, 2.0];

pub struct Step {
    entities: Vec<String>,
    context: Ref,
}

impl Step {
    pub fn in_millimetres() -> Self {
        let mut step = Self {
            entities: Vec::new(),
            context: Ref::new(),
        };
        let millimetre = step.add("(LENGTH_UNIT() NAMED_UNIT(*) SI_UNIT(.MILLI.,.METRE.))");
        step.use_unit(&millimetre);
        step
    }

    pub fn in_inches() -> Self {
        let mut step = Self::in_millimetres();
        let length = step.add("LENGTH_MEASURE_WITH_UNIT(LENGTH_MEASURE(25.4),#1)");
        let inch = step.add(format!(
            "(CONVERSION_BASED_UNIT('INCH',{length}) LENGTH_UNIT() NAMED_UNIT(*))"
        ));
        step.use_unit(&inch);
        step
    }

    fn use_unit(&mut self, unit: &str) {
        let assigned = format!("GLOBAL_UNIT_ASSIGNED_CONTEXT(({unit}))");
        self.context = self.add(format!(
            "(GEOMETRIC_REPRESENTATION_CONTEXT(3) {assigned} REPRESENTATION_CONTEXT('',''))"
        ));
    }

    pub fn add(&mut self, entity: impl Into<String>) -> Ref {
        self.entities.push(entity.into());
        format!("#{}", self.entities.len())
    }

    pub fn text(&self) -> String {
        let data: String = (1..)
            .zip(&self.entities)
            .map(|(id, entity)| format!("#{id}={entity};\n"))
            .collect();
        format!(
            "ISO-10303-21;\nHEADER;\nFILE_SCHEMA(('AUTOMOTIVE_DESIGN'));\nENDSEC;\nDATA;\n{data}ENDSEC;\nEND-ISO-10303-21;\n"
        )
    }

    fn triple(&mut self, kind: &str, DVec3 { x, y, z }: DVec3) -> Ref {
        self.add(format!("{kind}('',({x:.17},{y:.17},{z:.17}))"))
    }

    pub fn point(&mut self, point: impl Into<DVec3>) -> Ref {
        self.triple("CARTESIAN_POINT", point.into())
    }

    /// Axes at a point, with this z axis and the world's x axis.
    pub fn axes(&mut self, origin: impl Into<DVec3>, z: DVec3) -> Ref {
        let [origin, z, x] = [
            self.point(origin),
            self.triple("DIRECTION", z),
            self.triple("DIRECTION", DVec3::X),
        ];
        self.add(format!("AXIS2_PLACEMENT_3D('',{origin},{z},{x})"))
    }

    pub fn vertex(&mut self, point: impl Into<DVec3>) -> Ref {
        let point = self.point(point);
        self.add(format!("VERTEX_POINT('',{point})"))
    }

    /// A whole circle about the Z axis, as an edge, with its vertex.
    fn circle(&mut self, [radius, z]: [f64; 2]) -> (Ref, Ref) {
        let [axes, vertex] = [self.axes([0.0, 0.0, z], DVec3::Z), self.vertex([radius, 0.0, z])];
        let circle = self.add(format!("CIRCLE('',{axes},{radius:?})"));
        (
            self.add(format!("EDGE_CURVE('',{vertex},{vertex},{circle},.T.)")),
            vertex,
        )
    }

    /// A face with a bound for each list of edges. Each edge says whether it is used forwards.
    pub fn face(&mut self, surface: &str, same_sense: bool, loops: &[&[(&Ref, bool)]]) -> Ref {
        let mut bounds = Vec::new();
        for edges in loops {
            let oriented = |&(edge, is_forward): &(&Ref, bool)| {
                self.add(format!("ORIENTED_EDGE('',*,*,{edge},{})", flag(is_forward)))
            };
            let edges = Vec::from_iter(edges.iter().map(oriented)).join(",");
            let edge_loop = self.add(format!("EDGE_LOOP('',({edges}))"));
            bounds.push(self.add(format!("FACE_BOUND('',{edge_loop},.T.)")));
        }
        self.add(format!(
            "ADVANCED_FACE('',({}),{surface},{})",
            bounds.join(","),
            flag(same_sense)
        ))
    }

    /// The faces of an outline of (radius, z) that is turned about Z. `fillet` says how a side from [3, 2] is written.
    pub fn turned(&mut self, outline: &[[f64; 2]], fillet: Fillet) -> Vec<Ref> {
        let circles: Vec<_> = outline.iter().map(|&corner| self.circle(corner)).collect();
        let face = |index: usize| {
            let next = (index + 1) % outline.len();
            let [from, to] = [index, next].map(|corner| DVec2::from(outline[corner]));
            let [(first, start), (second, end)] = [&circles[index], &circles[next]];
            if outline[index] == KNOB[2] {
                return self.fillet(fillet, [first, second], [start, end]);
            }
            let axes = self.axes([0.0, 0.0, from.y], DVec3::Z);
            let step = to - from;
            let surface = self.add(match step {
                DVec2 { y: 0.0, .. } => format!("PLANE('',{axes})"),
                DVec2 { x: 0.0, .. } => format!("CYLINDRICAL_SURFACE('',{axes},{:?})", from.x),
                _ => format!("CONICAL_SURFACE('',{axes},{:?},{:?})", from.x, (step.x / step.y).atan()),
            });
            let same_sense = if step.y == 0.0 { step.x < 0.0 } else { step.y > 0.0 };
            self.face(&surface, same_sense, &[&[(first, true)], &[(second, false)]])
        };
        (0..outline.len()).map(face).collect()
    }

    fn fillet(&mut self, fillet: Fillet, [first, second]: [&Ref; 2], [start, end]: [&Ref; 2]) -> Ref {
        let [major, z] = FILLET_CENTRE;
        let tube_axes = self.axes([major, 0.0, z], DVec3::NEG_Y);
        let tube = self.add(format!("CIRCLE('',{tube_axes},1.)"));
        let surface = if fillet == Fillet::Revolved {
            let origin = self.point(DVec3::ZERO);
            let axis = self.add(format!("AXIS1_PLACEMENT('',{origin},$)"));
            self.add(format!("SURFACE_OF_REVOLUTION('',{tube},{axis})"))
        } else {
            let axes = self.axes([0.0, 0.0, z], DVec3::Z);
            self.add(format!("TOROIDAL_SURFACE('',{axes},{major:?},1.)"))
        };
        if fillet != Fillet::WithSeamBackwards {
            return self.face(&surface, true, &[&[(first, true)], &[(second, false)]]);
        }
        let seam = self.add(format!("EDGE_CURVE('',{start},{end},{tube},.T.)"));
        self.face(
            &surface,
            true,
            &[&[(&seam, true), (second, true), (&seam, false), (first, false)]],
        )
    }

    /// The one face of a whole sphere about the origin.
    pub fn sphere(&mut self, radius: f64) -> Ref {
        let [axes, pole] = [self.axes(DVec3::ZERO, DVec3::Z), self.vertex([0.0, 0.0, radius])];
        let surface = self.add(format!("SPHERICAL_SURFACE('',{axes},{radius:?})"));
        let pole = self.add(format!("VERTEX_LOOP('',{pole})"));
        let bound = self.add(format!("FACE_BOUND('',{pole},.T.)"));
        self.add(format!("ADVANCED_FACE('',({bound}),{surface},.T.)"))
    }

    pub fn shell(&mut self, faces: &[Ref]) -> Ref {
        self.add(format!("CLOSED_SHELL('',({}))", faces.join(",")))
    }

    pub fn solid(&mut self, faces: &[Ref]) -> Ref {
        let shell = self.shell(faces);
        self.add(format!("MANIFOLD_SOLID_BREP('',{shell})"))
    }

    pub fn product(&mut self, name: &str, shapes: &[Ref]) -> Product {
        let product = self.add(format!("PRODUCT('{name}','{name}','',())"));
        let formation = self.add(format!("PRODUCT_DEFINITION_FORMATION('','',{product})"));
        let definition = self.add(format!("PRODUCT_DEFINITION('','',{formation},$)"));
        let shape = self.add(format!("PRODUCT_DEFINITION_SHAPE('','',{definition})"));
        let representation = self.add(format!(
            "SHAPE_REPRESENTATION('',({}),{})",
            shapes.join(","),
            self.context
        ));
        self.add(format!("SHAPE_DEFINITION_REPRESENTATION({shape},{representation})"));
        Product {
            definition,
            representation,
        }
    }

    /// Uses a product in another, moved to a point.
    pub fn place(&mut self, parent: &Product, child: &Product, at: [f64; 3]) {
        let usage = self.add(format!(
            "NEXT_ASSEMBLY_USAGE_OCCURRENCE('','','',{},{},$)",
            parent.definition, child.definition
        ));
        let shape = self.add(format!("PRODUCT_DEFINITION_SHAPE('','',{usage})"));
        let [from, to] = [self.axes(DVec3::ZERO, DVec3::Z), self.axes(at, DVec3::Z)];
        let transform = self.add(format!("ITEM_DEFINED_TRANSFORMATION('','',{from},{to})"));
        let relation = self.add(format!(
            "(REPRESENTATION_RELATIONSHIP('','',{},{}) REPRESENTATION_RELATIONSHIP_WITH_TRANSFORMATION({transform}))",
            child.representation, parent.representation
        ));
        self.add(format!("CONTEXT_DEPENDENT_SHAPE_REPRESENTATION({relation},{shape})"));
    }

    pub fn color(&mut self, item: &str, color: &str) {
        let mut style = self.add(color);
        for wrapper in [
            "FILL_AREA_STYLE_COLOUR('',%)",
            "FILL_AREA_STYLE('',(%))",
            "SURFACE_STYLE_FILL_AREA(%)",
            "SURFACE_SIDE_STYLE('',(%))",
            "SURFACE_STYLE_USAGE(.BOTH.,%)",
            "PRESENTATION_STYLE_ASSIGNMENT((%))",
        ] {
            style = self.add(wrapper.replace('%', &style));
        }
        self.add(format!("STYLED_ITEM('',({style}),{item})"));
    }
}

pub struct Product {
    definition: Ref,
    representation: Ref,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Fillet {
    Torus,
    /// As a surface of revolution, which is read as a spline is.
    Revolved,
    /// As a torus with a seam, in one loop that runs the wrong way.
    WithSeamBackwards,
}

fn flag(value: bool) -> &'static str {
    if value { ".T." } else { ".F." }
}
