//! The built binary, from outside.

use std::process::{Command, Output, Stdio};

use serde_json::{Value, json};

const BINARY: &str = env!("CARGO_BIN_EXE_truepick");

struct Shell(tempfile::TempDir);

impl Shell {
    /// In a folder with a.json: a ball, a locked tile beside it, and the camera of `support::paper`.
    fn new(name: &str) -> Self {
        let camera =
            json!({"eye": [0, 0, 10], "target": [0, 0, 0], "fov_y_degrees": 2.0 * 1.005f64.atan().to_degrees()});
        let nodes = json!([{"name": "group", "children": [{"name": name, "sphere": {"radius": 1.25}}]},
            {"name": "tile", "box": {"size": [2, 2, 2]}, "translation": [-6, 0, -1], "locked": true}]);
        let shell = Self(tempfile::tempdir().unwrap());
        std::fs::write(
            shell.0.path().join("a.json"),
            json!({"version": 1, "camera": camera, "nodes": nodes}).to_string(),
        )
        .unwrap();
        shell
    }

    /// Runs a line in which `t` is the binary with the size on paper.
    fn run(&self, line: &str) -> Output {
        let line = format!("t() {{ \"$0\" \"$@\" --size 201x201; }}; {line}");
        Command::new("sh")
            .args(["-c", &line, BINARY])
            .current_dir(self.0.path())
            .env_remove("DISPLAY")
            .env_remove("WAYLAND_DISPLAY")
            .output()
            .unwrap()
    }

    #[track_caller]
    fn json(&self, line: &str) -> Vec<Value> {
        let output = self.run(&format!("{line} --json --debug-vulkan"));
        assert!(output.status.success() && output.stderr.is_empty(), "{output:?}");
        String::from_utf8(output.stdout)
            .unwrap()
            .lines()
            .map(|line| serde_json::from_str(line).unwrap())
            .collect()
    }

    #[track_caller]
    fn fails(&self, line: &str, status: i32, words: &str) {
        let output = self.run(line);
        assert!(
            output.status.code() == Some(status) && String::from_utf8_lossy(&output.stderr).contains(words),
            "{output:?}"
        );
    }

    fn read(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.0.path().join(name)).unwrap()
    }
}

#[test]
fn a_hit_has_every_field_by_both_methods() {
    let shell = Shell::new("ball");
    for (method, verdict) in [("id", json!("confirmed")), ("ray", Value::Null)] {
        let lines = shell.json(&format!("printf '\\357\\273\\277X;Y\\r\\n1e2,100.0\\r\\n\\r\\n0\\t0\\r\\n' >p.txt; t pick a.json --pixels p.txt --method {method}"));
        let mut hit = lines[0]["hit"].clone();
        assert_eq!(
            ["depth_point", "depth_bound"].map(|key| hit[key].take().is_null()),
            [method == "ray"; 2]
        );
        let expected = json!({"name": "ball", "path": ["group", "ball"], "label": "ball", "node": null, "instance": null, "atom": null,
            "triangle": null, "face": null, "surface": null, "barycentric": null, "uv": null, "pixel": [100, 100], "point": [0.0, 0.0, 1.25], "distance": 8.75,
            "normal": [0.0, 0.0, 1.0], "depth_point": null, "depth_bound": null, "verdict": verdict, "reason": null, "snap": null,
            "nearest": true, "nearer": null, "primitive": null, "values": null, "bond": null, "cap": false});
        assert_eq!((hit, &lines[1]), (expected, &json!({"pixel": [0, 0], "hit": null})));
    }
    assert_eq!(
        shell.json("t pick a.json --at 100,100 --all --clip 0,0,-1,0")[0]["hits"][0]["distance"],
        11.25
    );
    assert_eq!(
        shell.json("t pick a.json --at 33,93 --snap vertex")[0]["hit"]["point"],
        json!([-7.0, 1.0, 0.0])
    );
    assert_eq!(
        shell.json("t pick a.json --at 116,100 --snap vertex")[0]["hit"],
        Value::Null,
        "nothing snaps"
    );
}

#[test]
fn measure_gives_features_a_clearance_and_a_cap() {
    let shell = Shell::new("ball");
    let measured = &shell.json("t measure a.json --at 100,100 --at 40,100 --between objects")[0];
    assert_eq!(measured["distance"], 3.75);
    assert_eq!(measured["features"][0]["radius"], 1.25);
    assert_eq!(measured["features"][1]["area"], 4.0);
    let cut = &shell.json("t measure a.json --at 45,100 --clip 0,0,-1,-1 --cap")[0];
    assert_eq!((&cut["hits"][0]["cap"], &cut["thickness"]), (&json!(true), &json!(1.0)));
    shell.fails("t measure a.json --at 100,100 --at 3,4", 1, "3,4");
}

#[test]
fn a_tie_goes_to_the_ray_unless_the_pick_is_quick() {
    let shell = Shell::new("ball");
    let plate = |name: &str, z: f64| json!({"name": name, "box": {"size": [4, 4, 2]}, "translation": [0, 0, z]});
    let camera = json!({"eye": [0, 0, 10], "target": [0, 0, 0]});
    // The plates are too close for f32, and the GPU keeps the later one.
    let scene = json!({"version": 1, "camera": camera, "nodes": [plate("front", 1e-9), plate("back", 0.0)]});
    std::fs::write(shell.0.path().join("b.json"), scene.to_string()).unwrap();

    let proved = &shell.json("t pick b.json --at 110,95")[0]["hit"];
    assert_eq!((&proved["name"], &proved["nearest"]), (&json!("front"), &json!(true)));
    let quick = &shell.json("t pick b.json --at 110,95 --quick")[0]["hit"];
    assert_eq!(
        (&quick["verdict"], &quick["nearest"]),
        (&json!("confirmed"), &Value::Null)
    );
    let behind = &shell.json("t pick b.json --at 110,95 --all")[0]["hits"][1];
    assert_eq!(
        (&behind["nearest"], &behind["nearer"]["name"]),
        (&json!(false), &json!("front"))
    );
    let report = &shell.json("t validate b.json")[0];
    assert!(
        report["ties"].as_u64() > Some(1000) && report["disagree"] == 0,
        "{report}"
    );
}

#[test]
fn a_drag_is_saved_and_then_selected_and_validated() {
    let shell = Shell::new("ball");
    let moved = shell.json("t drag a.json --from 100,100 --to 175,100 --mode x --grid 2 --node group --output b.json");
    assert_eq!(
        (&moved[0]["name"], &moved[0]["world_from_local"][12]),
        (&json!("group"), &json!(6.0))
    );
    assert_eq!(shell.json("t select b.json --rect 140,90,200,110")[0]["name"], "ball");
    assert_eq!(
        shell.json("t select b.json --lasso '0,0 100,100 0,200' --through")[0]["name"],
        "tile"
    );
    let report = &shell.json("t validate b.json --image d.png")[0];
    assert!(report["pixels"] == 201 * 201 && report["disagree"] == 0 && shell.read("d.png").starts_with(b"\x89PNG"));
}

#[test]
fn render_writes_maps_with_their_legend() {
    let shell = Shell::new("ball");
    shell.json("t render a.json --color c.png --ids i.npy --depth d.npy --legend l.json");
    let ids: Vec<u32> = npyz::NpyFile::new(&shell.read("i.npy")[..])
        .unwrap()
        .into_vec()
        .unwrap();
    let depths: Vec<f32> = npyz::NpyFile::new(&shell.read("d.npy")[..])
        .unwrap()
        .into_vec()
        .unwrap();
    let legend: Value = serde_json::from_slice(&shell.read("l.json")).unwrap();
    assert_eq!(
        (&legend[ids[ids.len() / 2].to_string()]["name"], ids[0], depths[0]),
        (&json!("ball"), 0, f32::INFINITY)
    );
    assert!((depths[ids.len() / 2] - 8.75).abs() < 1e-4);
}

#[test]
fn render_writes_the_same_further_maps_by_both_methods_and_the_ray_needs_no_driver() {
    fn middle<T: npyz::Deserialize + Copy>(bytes: &[u8], shape: &[u64]) -> T {
        let file = npyz::NpyFile::new(bytes).unwrap();
        assert_eq!(file.shape(), shape);
        let values: Vec<T> = file.into_vec().unwrap();
        // The last number of the middle pixel.
        values[values.len() / 2 + shape.len() - 2]
    }
    let maps = "render a.json --triangles t.npy --points p.npy --normals n.npy --verdicts v.npy";
    for line in [
        format!("t {maps}"),
        format!("export VK_ICD_FILENAMES=/dev/null; t {maps} --method ray"),
    ] {
        let shell = Shell::new("ball");
        shell.json(&line);
        assert_eq!(middle::<i32>(&shell.read("t.npy"), &[201, 201]), -1);
        assert_eq!(middle::<f64>(&shell.read("p.npy"), &[201, 201, 3]), 1.25);
        assert_eq!(middle::<f32>(&shell.read("n.npy"), &[201, 201, 3]), 1.0);
        assert_eq!(middle::<u8>(&shell.read("v.npy"), &[201, 201]), 1);
    }
}

#[test]
fn each_failure_has_its_status_and_names_its_cause() {
    let shell = Shell::new("ball");
    shell.fails("t drag a.json --from 0,0 --to 1,1", 1, "nothing to drag");
    shell.fails("t drag a.json --from 40,100 --to 1,1", 1, "locked");
    shell.fails("t pick a.json --at -1,0", 2, "outside");
    shell.fails("t pick gone.glb --at 0,0", 2, "gone.glb");
    shell.fails("echo 1 x >p.txt; t pick a.json --pixels p.txt", 2, "p.txt, line 1");
    shell.fails("t pick a.json --at 0,0 --radius 999", 2, "--radius");
    shell.fails("t pick a.json --at 0,0 --device nonesuch", 2, "--device");
    shell.fails("\"$0\" validate a.json --size 99999x9", 2, "--size");
    shell.fails("t view a.json", 3, "display");
    let no_driver = "export VK_DRIVER_FILES=none VK_ICD_FILENAMES=none; t pick a.json --at 0,0";
    shell.fails(no_driver, 3, "install");
    assert!(shell.run(&format!("{no_driver} --method ray")).status.success());
}

#[test]
fn a_lost_device_or_a_full_one_ends_a_command_with_status_3() {
    use truepick::ash::vk::Result as Code;
    for (function, code, words) in [
        ("vkQueueSubmit", Code::ERROR_DEVICE_LOST, "lost"),
        ("vkAllocateMemory", Code::ERROR_OUT_OF_DEVICE_MEMORY, "out of memory"),
    ] {
        let (folder, mut command) = (tempfile::tempdir().unwrap(), Command::new(BINARY));
        crate::support::faults::inject(&mut command, folder.path()).arm(function, code, 0, 99);
        let output = command.args(["validate", "demo"]).output().unwrap();
        assert!(
            output.status.code() == Some(3) && String::from_utf8_lossy(&output.stderr).contains(words),
            "{output:?}"
        );
    }
}

#[test]
fn a_name_cannot_act_on_the_terminal() {
    let name = "\u{1b}]0;x\u{7}\n\u{9b}\"\u{202e}ö";
    let shell = Shell::new(name);
    assert_eq!(shell.json("t pick a.json --at 100,100")[0]["hit"]["name"], name);
    let text = String::from_utf8(shell.run("t select a.json --rect 100,100,100,100").stdout).unwrap();
    assert_eq!(text, "group / \\u001b]0;x\\u0007\\u000a\\u009b\"\\u202eö\n");
}

#[test]
fn a_closed_pipe_ends_a_command_quietly() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let output = Command::new(BINARY)
        .args(["pick", "demo", "--at", "0,0", "--method", "ray"])
        .stdout(writer)
        .stderr(Stdio::piped())
        .output()
        .unwrap();
    assert!(output.status.success() && output.stderr.is_empty(), "{output:?}");
}

#[test]
fn a_full_disk_or_a_kill_during_a_save_leaves_the_old_file_whole() {
    if let Some(path) = std::env::var_os("SAVE_DEMO_AS") {
        truepick::Scene::demo().save(path).unwrap();
        return;
    }
    let shell = Shell::new("ball");
    shell.fails(
        "t drag a.json --from 100,100 --to 0,0 --output nowhere/new.glb",
        2,
        "new.glb",
    );
    // Past the limit on a file's size, a write fails as on a full disk if the signal is ignored, and kills if not.
    // This test saves in a second run of itself, with no driver: some keep their memory in a file too.
    let this = std::env::current_exe().unwrap();
    let save = &format!(
        "ulimit -c 0; ulimit -f 2; SAVE_DEMO_AS=old.glb '{}' a_full_disk --nocapture",
        this.display()
    );
    shell.fails(&format!("echo old >old.glb; trap '' XFSZ; {save}"), 101, "old.glb");
    assert_eq!(
        (
            shell.read("old.glb"),
            std::fs::read_dir(shell.0.path()).unwrap().count()
        ),
        (b"old\n".into(), 2)
    );
    assert!(shell.run(save).status.code().is_none_or(|status| status > 128));
    assert_eq!(
        (
            shell.read("old.glb"),
            std::fs::read_dir(shell.0.path()).unwrap().count()
        ),
        (b"old\n".into(), 3),
        "it was killed while writing"
    );
}

#[test]
fn no_output_replaces_an_input_or_another_output_and_a_full_disk_is_an_error() {
    let shell = Shell::new("ball");
    let camera = r#"{"eye": [0, 0, 10], "target": [0, 0, 0]}"#;
    std::fs::write(shell.0.path().join("camera.json"), camera).unwrap();
    let read_all = || ["a.json", "camera.json"].map(|name| std::fs::read(shell.0.path().join(name)).unwrap());
    let before = read_all();
    for line in [
        "t render a.json --color new.png --ids a.json",
        "t render a.json --camera camera.json --legend camera.json",
        "t render a.json --ids new.npy --depth ./new.npy",
        "t drag a.json --camera camera.json --from 100,100 --to 110,100 --output camera.json",
        "ln -s /dev/full full.png; t validate a.json --image full.png",
    ] {
        assert_eq!(shell.run(line).status.code(), Some(2), "{line}");
    }
    assert_eq!(read_all(), before);
    assert!(!shell.0.path().join("new.png").exists() && !shell.0.path().join("new.npy").exists());
    assert!(
        shell
            .run("t render a.json --ids /dev/stdout")
            .stdout
            .starts_with(b"\x93NUMPY")
    );
}

#[test]
fn save_converts_a_table_whose_columns_and_unit_are_given_and_needs_no_vulkan() {
    let shell = Shell::new("ball");
    let table = "printf '1,20.5,10.5,3.5\\n7,21.5,12.5,4.5\\n' >s.csv; export VK_ICD_FILENAMES=none";
    shell.fails(&format!("{table}; t save s.csv --output s.las"), 2, "--columns");
    let saved = shell.run(&format!(
        "{table}; t save s.csv --columns id,y,x,z --unit ft --output s.las"
    ));
    assert!(saved.status.success(), "{saved:?}");
    let info = &shell.json("t info s.las")[0];
    assert_eq!(info["bounds"], json!([[10.5, 20.5, 3.5], [12.5, 21.5, 4.5]]));
    assert_eq!(info["unit"], "foot");
    shell.fails("t save a.json --output a.las", 2, "no visible point");
}

#[test]
fn no_output_may_replace_a_file_that_was_read_under_any_name() {
    let shell = Shell::new("ball");
    let files = r#"printf 'mtllib m.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n' >m.obj; echo 'newmtl red' >m.mtl
        echo '{"version": 1, "nodes": [{"model": "m.obj"}]}' >m.json; ln -s m.obj link.npy"#;
    assert!(shell.run(files).status.success());
    for name in ["m.json", "m.obj", "m.mtl", "./m.obj", "link.npy"] {
        shell.fails(&format!("t render m.json --method ray --ids {name}"), 2, "were read");
    }
    shell.fails(
        "t render m.json --method ray --ids new.npy --depth ./new.npy",
        2,
        "two outputs",
    );
}

#[test]
fn a_list_of_pixels_is_read_as_any_table() {
    let shell = Shell::new("ball");
    let pick = |text: &str| format!("printf '{text}' >p.list; t pick a.json --method ray --pixels p.list");
    for text in [
        "#note\n3 4\n5,6\n",
        "Clicks\n\nlabel;Y;X\nfirst;4;3\nsecond;6;5\n",
        "3.0e0\t4\n5\t6",
    ] {
        let pixels: Vec<_> = shell
            .json(&pick(text))
            .iter()
            .map(|line| line["pixel"].clone())
            .collect();
        assert_eq!(pixels, [json!([3, 4]), json!([5, 6])], "{text}");
    }
    for (text, words) in [
        ("3 4\n3.5 4\n", "line 2"),
        ("1 3 4\n", "line 1"),
        ("3 201\n", "outside"),
        ("x y\n", "no pixel"),
    ] {
        shell.fails(&pick(text), 2, words);
    }
}

#[test]
fn nearest_clash_select_near_and_info_need_no_vulkan() {
    let shell = Shell::new("ball");
    let json = |line: &str| shell.json(&format!("export VK_DRIVER_FILES=none VK_ICD_FILENAMES=none; {line}"));
    let lines = json("printf 'x,y,z\\n0,0,1\\n-6,0,3\\n' >p.csv; t nearest a.json --points p.csv");
    let found: Vec<_> = lines
        .iter()
        .map(|line| json!([line["hit"]["name"], line["distance"], line["inside"]]))
        .collect();
    assert_eq!(found, [json!(["ball", -0.25, true]), json!(["tile", 3.0, false])]);

    assert_eq!(json("t clash a.json"), [] as [Value; 0]);
    let clash = &json("t clash a.json --within 4")[0];
    assert_eq!((&clash["contact"], &clash["distance"]), (&json!("apart"), &json!(3.75)));
    assert_eq!(json("t select a.json --near tile --within 4")[0]["name"], "ball");

    let volume = json("t info a.json")[0]["volume"].as_f64().unwrap();
    assert!((volume - 8.0 - 4.0 / 3.0 * std::f64::consts::PI * 1.25f64.powi(3)).abs() < 1e-12);
    shell.fails("t clash a.json --within -1", 2, "--within");
}
