//! What opening a LAZ costs, beside decoding it alone and opening the same points as binary PLY.
//!
//! `cargo run --release --example scan_cost [POINTS]`. Memory is read from /proc, so it needs Linux.

use std::error::Error;
use std::fs::File;
use std::io::{BufWriter, Cursor, Write};
use std::path::Path;
use std::process::Command;
use std::time::Instant;

use truepick::Scene;

type Outcome<T> = Result<T, Box<dyn Error>>;

fn main() -> Outcome<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    if let [job, path] = &arguments[..] {
        return measure(job, Path::new(path));
    }
    let count: usize = arguments.first().map_or(Ok(10_000_000), |count| count.parse())?;
    let folder = tempfile::tempdir()?;
    write_scan(folder.path(), count)?;
    for (job, name) in [("decode", "a.laz"), ("open", "a.ply"), ("open", "a.laz")] {
        // Each in a process of its own, so that the peak memory is its own.
        let mut command = Command::new(std::env::current_exe()?);
        let printed = String::from_utf8(command.arg(job).arg(folder.path().join(name)).output()?.stdout)?;
        let (seconds, bytes) = printed.trim().split_once(' ').ok_or("the job failed")?;
        let bytes_per_point = bytes.parse::<usize>()? / count;
        println!("{job} {name}: {seconds} s, {bytes_per_point} bytes a point");
    }
    Ok(())
}

/// Prints the seconds and the peak bytes of one job.
fn measure(job: &str, path: &Path) -> Outcome<()> {
    let start = Instant::now();
    if job == "open" {
        Scene::open(path)?;
    } else {
        decode(path)?;
    }
    let seconds = start.elapsed().as_secs_f64();
    let status = std::fs::read_to_string("/proc/self/status")?;
    let peak = status
        .split("VmHWM:")
        .nth(1)
        .and_then(|rest| rest.split_whitespace().next());
    println!("{seconds:.2} {}", peak.ok_or("no peak")?.parse::<usize>()? * 1024);
    Ok(())
}

/// With the laz crate alone, on all cores.
fn decode(path: &Path) -> Outcome<()> {
    const POINTS_AT_A_TIME: usize = 1_000_000;
    let mut file = Cursor::new(std::fs::read(path)?);
    let header = las::raw::Header::read_from(&mut file)?;
    let codec = laz::LazVlr::from_buffer(las::raw::Vlr::read_from(&mut file, false)?.data)?;
    file.set_position(header.offset_to_point_data.into());
    let mut decoder = laz::ParLasZipDecompressor::new(file, codec)?;
    let size = usize::from(header.point_data_record_length);
    let mut records = vec![0; POINTS_AT_A_TIME * size];
    let count = header.number_of_point_records as usize;
    for first in (0..count).step_by(POINTS_AT_A_TIME) {
        decoder.decompress_many(&mut records[..POINTS_AT_A_TIME.min(count - first) * size])?;
    }
    Ok(())
}

/// Rough ground in scan lines, with colours, times and intensities.
fn write_scan(folder: &Path, count: usize) -> Outcome<()> {
    let mut builder = las::Builder::from((1, 2));
    builder.point_format = las::point::Format::new(3)?;
    let mut laz = las::Writer::from_path(folder.join("a.laz"), builder.into_header()?)?;
    let mut ply = BufWriter::new(File::create(folder.join("a.ply"))?);
    writeln!(ply, "ply\nformat binary_little_endian 1.0\nelement vertex {count}")?;
    writeln!(
        ply,
        "property double x\nproperty double y\nproperty double z\nend_header"
    )?;
    let mut random = fastrand::Rng::with_seed(1);
    for index in 0..count {
        let x = (index % 3000) as f64 * 0.3 + random.f64() * 0.1;
        let y = (index / 3000) as f64 * 0.3 + random.f64() * 0.1;
        let z = 9.0 * (x / 50.0).sin() * (y / 70.0).cos() + random.f64();
        let shade = 256 * random.u16(90..120);
        laz.write_point(las::Point {
            x,
            y,
            z,
            intensity: random.u16(..4000),
            return_number: random.u8(1..3),
            number_of_returns: 2,
            classification: las::point::Classification::new(random.u8(2..6))?,
            scan_angle: (index % 3000 / 100) as f32 - 15.0,
            gps_time: Some(index as f64 * 1e-5),
            color: Some(las::Color::new(shade, shade, shade / 2)),
            ..las::Point::default()
        })?;
        ply.write_all([x, y, z].map(f64::to_le_bytes).as_flattened())?;
    }
    laz.close()?;
    Ok(ply.flush()?)
}
