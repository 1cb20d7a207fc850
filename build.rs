//! Compiles every variant of the WGSL shaders to SPIR-V, with naga, so that no Vulkan SDK is needed.
//!
//! A variant is named by a list of words, such as `["sphere", "color", "shadow", ""]`, which the `#if` lines of the
//! shaders test. An empty word is an option that is off. The output is a Rust table from each list of words to the
//! SPIR-V of its stages, which src/render/cache/shaders.rs includes.

use std::error::Error;
use std::{env, fs, path::Path};

use naga::back::spv;
use naga::valid::{Capabilities, ModuleInfo, ValidationFlags, Validator};
use naga::{Module, ShaderStage};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// Each kind of primitive, and the file that draws it.
const KINDS: [(&str, &str); 6] = [
    ("plain", "triangle"),
    ("rich", "triangle"),
    ("sphere", "sphere"),
    ("ellipsoid", "ellipsoid"),
    ("capsule", "capsule"),
    ("wide", "wide"),
];
/// What a pass writes, and whether it reads the shadow map.
const OUTPUTS: [(&str, &str); 6] = [
    ("ids", ""),
    ("depth", ""),
    ("color", ""),
    ("color", "shadow"),
    ("both", ""),
    ("both", "shadow"),
];

fn main() -> Result<()> {
    println!("cargo::rerun-if-changed=shaders");
    let mut table = compile(&["srgb", "flat"], &["flat"])?;
    for source in ["single", "fourfold", "channel"] {
        for selection in ["", "selection"] {
            for hover in ["", "hover"] {
                table += &compile(&["srgb", "composite"], &["composite", source, hover, selection])?;
            }
        }
    }
    for occlusion in ["", "occlusion"] {
        for points in ["", "points"] {
            table += &compile(&["relief"], &["relief", occlusion, points])?;
        }
    }
    for (kind, file) in KINDS {
        for (output, shadow) in OUTPUTS {
            for cut in ["", "cut"] {
                table += &compile(&["common", "shading", file], &[kind, output, shadow, cut])?;
            }
        }
    }
    table += &compile_resident()?;
    let path = Path::new(&env::var("OUT_DIR")?).join("shaders.rs");
    fs::write(path, format!("&[{table}]"))?;
    Ok(())
}

/// Compiles the shaders in shaders/resident, which cull and draw a scene on the GPU, and returns their table rows.
fn compile_resident() -> Result<String> {
    let with_tables = |file| ["common", "shading", "resident/tables", file];
    let mut table = compile(&with_tables("resident/cull"), &["cull"])?;
    table += &compile(&with_tables("resident/pyramid"), &["pyramid", "upper"])?;
    for depths in ["attachment", "visibility"] {
        table += &compile(&with_tables("resident/pyramid"), &["pyramid", "base", depths])?;
    }
    for shape in ["triangles", "slivers", "points"] {
        for cut in ["", "cut"] {
            table += &compile(&with_tables("resident/raster"), &["raster", shape, cut])?;
        }
    }
    for shape in ["plain_triangles", "rich_triangles", "points"] {
        for (output, shadow) in OUTPUTS {
            table += &compile(&with_tables("resident/resolve"), &["resolve", shape, output, shadow])?;
        }
    }
    Ok(table)
}

/// Concatenates these shader files, compiles one variant of the result, and returns its row of the table.
fn compile(files: &[&str], variant: &[&str]) -> Result<String> {
    let mut text = String::new();
    for file in files {
        text += &fs::read_to_string(format!("shaders/{file}.wgsl"))?;
    }
    let source = preprocess(&text, variant);
    let fail = |message: String| -> ! { panic!("shader {variant:?}:\n{message}") };
    let module = naga::front::wgsl::parse_str(&source).unwrap_or_else(|error| fail(error.emit_to_string(&source)));
    let capabilities =
        Capabilities::IMMEDIATES | Capabilities::SHADER_INT64 | Capabilities::SHADER_INT64_ATOMIC_MIN_MAX;
    let info = Validator::new(ValidationFlags::all(), capabilities).validate(&module);
    let info = info.unwrap_or_else(|error| fail(error.emit_to_string(&source)));
    let mut stages = String::new();
    for entry_point in &module.entry_points {
        let words = spirv(&module, &info, entry_point.stage, &entry_point.name)?;
        stages += &format!("&{words:?}, ");
    }
    Ok(format!("(&{variant:?}, &[{stages}]),\n"))
}

/// Keeps the lines between `#if A B` and `#endif` if the variant has any of those words. Blocks may nest.
fn preprocess(text: &str, variant: &[&str]) -> String {
    let mut kept = String::new();
    let mut conditions = Vec::new();
    for line in text.lines() {
        if let Some(words) = line.trim().strip_prefix("#if ") {
            conditions.push(words.split(' ').any(|word| variant.contains(&word)));
        } else if line.trim() == "#endif" {
            conditions.pop();
        } else if !conditions.contains(&false) {
            kept.push_str(line);
            kept.push('\n');
        }
    }
    kept
}

/// Writes one entry point as a SPIR-V module of its own, so that it declares only the capabilities that it uses.
fn spirv(module: &Module, info: &ModuleInfo, shader_stage: ShaderStage, entry_point: &str) -> Result<Vec<u32>> {
    // No flags: naga would flip Y, and the shaders already write Vulkan's clip space.
    let options = spv::Options {
        flags: spv::WriterFlags::empty(),
        force_loop_bounding: false,
        ..spv::Options::default()
    };
    let pipeline = spv::PipelineOptions {
        shader_stage,
        entry_point: entry_point.into(),
    };
    Ok(spv::write_vec(module, info, &options, Some(&pipeline))?)
}
