//! Keeps a PCB editor showing the latest frame, whenever one is there.

use std::fs;
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use anyhow::{Context, Result};
use doom_render::Sketch;
use serde_json::json;

use super::client::Client;
use super::pool::Pool;
use super::{layout, write_board};

const BOARD: &str = "hellcat-live.kicad_pcb";
/// KiCad puts it in its folder for temporary files.
pub const SOCKET: &str = "kicad/api.sock";
const RETRY: Duration = Duration::from_millis(500);

pub struct Editor(mpsc::Sender<Sketch>);

impl Editor {
    /// Without a socket it uses a KiCad of its own: the one from an earlier run, or else a new one.
    pub fn start(socket: Option<&Path>) -> Result<Self> {
        let folder = dirs::cache_dir().context("there is no home folder for the live board")?.join("hellcat");
        let board = prepare(&folder).with_context(|| format!("cannot write in {}", folder.display()))?;
        let own_socket = folder.join(SOCKET);
        if socket.is_none() && UnixStream::connect(&own_socket).is_err() {
            launch(&folder)?;
        }
        let (sender, sketches) = mpsc::channel();
        let socket = socket.map_or(own_socket, PathBuf::from);
        thread::spawn(move || follow(&socket, &board, &sketches));
        Ok(Self(sender))
    }

    /// Never waits. A sketch that KiCad has no time for is passed over.
    pub fn show(&self, sketch: &Sketch) {
        self.0.send(sketch.clone()).ok();
    }
}

/// Writes an empty board, and settings that turn the API on and what is slow off.
pub fn prepare(folder: &Path) -> Result<PathBuf> {
    let (board, settings) = (folder.join(BOARD), folder.join("settings/9.0"));
    fs::create_dir_all(&settings)?;
    write_board(&Sketch::default(), &mut fs::File::create(&board)?)?;
    let common = json!({
        "api": { "enable_server": true },
        "auto_backup": { "enabled": false },
        "do_not_show_again": { "data_collection_prompt": true, "update_check_prompt": true },
        "graphics": { "cairo_antialiasing_mode": 0, "opengl_antialiasing_mode": 0 },
        "system": { "autosave_interval": 0 },
    });
    let editor = json!({
        "aui": { "show_layer_manager": false, "show_properties": false },
        "pcb_display": {
            "net_names_mode": 0, "pad_clearance": false, "pad_numbers": false, "ratsnest_global": false,
        },
        "system": { "first_run_shown": true },
        "window": { "grid": { "show": false }, "size_x": 1200, "size_y": 860 },
    });
    let shown = ["tracks", "vias", "pads", "footprints_front", "shapes"];
    let view = json!({ "meta": { "version": 5 }, "board": { "visible_items": shown } });
    fs::write(board.with_extension("kicad_prl"), view.to_string())?;
    let libraries = "(fp_lib_table (version 7))".into();
    let files = [
        ("kicad_common.json", common.to_string()),
        ("pcbnew.json", editor.to_string()),
        ("fp-lib-table", libraries),
    ];
    for (name, content) in files.into_iter().filter(|(name, _)| !settings.join(name).exists()) {
        fs::write(settings.join(name), content)?;
    }
    Ok(board)
}

/// An editor with the board and the settings of a prepared folder.
pub fn command(folder: &Path) -> Command {
    let mut command = Command::new("pcbnew");
    command.arg(folder.join(BOARD)).env("KICAD_CONFIG_HOME", folder.join("settings")).env("TMPDIR", folder);
    command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
    command
}

/// The editor outlives this program, and Ctrl-C.
fn launch(folder: &Path) -> Result<()> {
    // A KiCad that was killed leaves this behind, and the next would stop to ask about it.
    fs::remove_file(folder.join(format!("~{BOARD}.lck"))).ok();
    let mut editor =
        command(folder).process_group(0).spawn().context("cannot start pcbnew, the PCB editor of KiCad 9")?;
    thread::spawn(move || editor.wait().map(|status| eprintln!("KiCad has ended ({status}).")));
    Ok(())
}

fn follow(socket: &Path, board: &Path, sketches: &mpsc::Receiver<Sketch>) {
    let latest = || sketches.recv().ok().map(|first| sketches.try_iter().last().unwrap_or(first));
    let mut status = String::new();
    let mut report = |news: String| {
        if news != status {
            eprintln!("{news}");
            status = news;
        }
    };
    while latest().is_some() {
        let outcome = Client::connect(socket, board).and_then(|mut client| {
            report("Drawing in KiCad.".into());
            let mut pool = Pool::default();
            while let Some(sketch) = latest() {
                client.apply(&pool.arrange(&layout::objects(&sketch)))?;
            }
            Ok(())
        });
        if let Err(error) = outcome {
            report(format!("Waiting for KiCad: {error}"));
            thread::sleep(RETRY);
        }
    }
}
