//! Compiles every variant of the WGSL shaders to SPIR-V, with naga, so that no Vulkan SDK is needed.

use std::error::Error;
use std::{env, fs, path::Path};

use naga::back::spv;
use naga::valid::{Capabilities, ValidationFlags, Validator};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// Keeps the lines between `#if A B` and `#endif` if the variant has any of those words. Blocks may nest.
fn select(source: &str, variant: &[&str]) -> String {
    let mut open = Vec::new();
    let keep = |line: &&str| {
        if let Some(words) = line.trim().strip_prefix("#if ") {
            open.push(words.split(' ').any(|word| variant.contains(&word)));
            false
        } else if line.trim() == "#endif" {
            open.pop();
            false
        } else {
            open.iter().all(|&holds| holds)
        }
    };
    source.lines().filter(keep).flat_map(|line| [line, "\n"]).collect()
}

/// A row of the table in Rust. One module an entry point, so that each declares only the capabilities that it uses.
fn compile(files: &[&str], variant: &[&str]) -> Result<String> {
    let texts: std::io::Result<String> = files
        .iter()
        .map(|file| fs::read_to_string(format!("shaders/{file}.wgsl")))
        .collect();
    let source = select(&texts?, variant);
    let fail = |message: String| -> ! { panic!("shader {variant:?}:\n{message}") };
    let module = naga::front::wgsl::parse_str(&source).unwrap_or_else(|error| fail(error.emit_to_string(&source)));
    let info = Validator::new(ValidationFlags::all(), Capabilities::IMMEDIATES).validate(&module);
    let info = info.unwrap_or_else(|error| fail(error.emit_to_string(&source)));
    // No flags: naga would flip Y, and the shaders already write Vulkan's clip space.
    let options = spv::Options {
        flags: spv::WriterFlags::empty(),
        force_loop_bounding: false,
        ..spv::Options::default()
    };
    let stage = |shader_stage, name: &str| {
        spv::write_vec(
            &module,
            &info,
            &options,
            Some(&spv::PipelineOptions {
                shader_stage,
                entry_point: name.into(),
            }),
        )
    };
    let (vertex, fragment) = (
        stage(naga::ShaderStage::Vertex, "vertex")?,
        stage(naga::ShaderStage::Fragment, "fragment")?,
    );
    Ok(format!("({variant:?}, [&{vertex:?}, &{fragment:?}]),\n"))
}

fn main() -> Result<()> {
    println!("cargo::rerun-if-changed=shaders");
    let mut table = compile(&["srgb", "flat"], &["flat", "", "", ""])?;
    for source in ["single", "fourfold", "channel"] {
        for (hover, selection) in [("", ""), ("hover", ""), ("", "selection"), ("hover", "selection")] {
            table += &compile(&["srgb", "composite"], &["composite", source, hover, selection])?;
        }
    }
    for (kind, file) in [
        ("plain", "triangle"),
        ("rich", "triangle"),
        ("sphere", "sphere"),
        ("quadric", "quadric"),
        ("wide", "wide"),
    ] {
        for (output, light) in [
            ("ids", ""),
            ("depth", ""),
            ("color", ""),
            ("color", "shadow"),
            ("both", ""),
            ("both", "shadow"),
        ] {
            for cut in ["", "cut"] {
                table += &compile(&["common", "shading", file], &[kind, output, light, cut])?;
            }
        }
    }
    Ok(fs::write(
        Path::new(&env::var("OUT_DIR")?).join("shaders.rs"),
        format!("&[{table}]"),
    )?)
}
