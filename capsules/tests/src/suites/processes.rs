use alloc::string::{String, ToString};
use core::cell::RefCell;
use core::fmt;

use capsules_core::launch::{self, Launch};
use capsules_core::process_console::ProcessConsole;
use capsules_core::supervisor::{RESTART_LIMIT, Supervisor};
use capsules_core::system::{self, System};
use kernel::ErrorCode::{FAIL, INVAL, OFF, RESERVE};
use kernel::hil::display::Notice;
use kernel::puppet::Puppet;

use super::console;
use crate::bench::{Bench, PUPPET_PAGES, PUPPET_RAM, bytes, expect, leak, printed_by};
use crate::fakes::fake;

tests!(
    a_process_gets_its_arguments,
    a_process_hears_of_leaving_the_front,
    only_the_launcher_launches,
    the_launcher_hears_how_its_child_ended,
    the_launcher_loads_an_app_in_pieces,
    the_default_app_is_restarted_up_to_a_limit,
    closing_the_last_app_starts_the_default,
    the_process_console_starts_lists_and_stops,
);

#[derive(Default)]
struct NoticeLog(RefCell<String>);

impl Notice for NoticeLog {
    fn show(&self, text: fmt::Arguments) {
        self.0.replace(text.to_string());
    }
}

pub fn add(bench: Bench) -> &'static Supervisor<'static> {
    bench.add(system::DRIVER, |grant| System::new(grant, true));
    bench.kernel.add_driver(launch::DRIVER, leak(Launch::new(bench.kernel, "launcher")));
    leak(Supervisor::new(bench.kernel, "launcher"))
}

fn supervised() -> (Bench, &'static Supervisor<'static>, &'static NoticeLog) {
    let (bench, notices) = (Bench::new(), fake::<NoticeLog>());
    let supervisor = add(bench);
    supervisor.set_notice(notices);
    bench.kernel.set_supervisor(supervisor);
    (bench, supervisor, notices)
}

fn front(bench: Bench) -> Puppet {
    bench.settle();
    Puppet::adopt(bench.kernel.front().unwrap())
}

fn with_launcher() -> (Bench, Puppet) {
    let (bench, supervisor, _) = supervised();
    supervisor.start("");
    (bench, front(bench))
}

fn send(launcher: &Puppet, command: usize, input: &[u8]) -> kernel::CommandReturn {
    launcher.allow_read_only(launch::DRIVER, 0, input);
    launcher.command(launch::DRIVER, command, 0, 0)
}

fn text(app: &Puppet, driver: kernel::Driver, command: usize, argument: usize) -> String {
    let buffer = app.allow_read_write(driver, 0, 160);
    let [len, ..] = app.command(driver, command, argument, 0).values();
    String::from_utf8(bytes(&buffer[..len])).unwrap()
}

fn a_process_gets_its_arguments() {
    let (bench, supervisor, _) = supervised();
    supervisor.start("game -warp \"1 2\"");
    assert_eq!(text(&front(bench), system::DRIVER, 1, 0), "-warp \"1 2\"");
    expect(front(bench).command(system::DRIVER, 2, 0, 0), 1_u32);
    supervisor.start("/paint.tab red");
    assert_eq!([bench.front(), text(&front(bench), system::DRIVER, 1, 0)], ["launcher", "/paint.tab red"]);
}

fn a_process_hears_of_leaving_the_front() {
    let (bench, first) = with_launcher();
    expect(first.command(system::DRIVER, 3, 0, 0), 1_u32);
    let second = bench.process("second");
    assert_eq!(first.upcall(system::DRIVER, 0), Some([0, 0, 0]));
    second.exit(0);
    assert_eq!(first.upcall(system::DRIVER, 0), Some([1, 0, 0]));
}

fn only_the_launcher_launches() {
    let (bench, launcher) = with_launcher();
    assert_eq!([0, 1].map(|index| text(&launcher, launch::DRIVER, 1, index)), ["launcher", "game"]);
    expect(launcher.command(launch::DRIVER, 1, 2, 0), INVAL);
    assert!(send(&launcher, 2, b"game").is_success());
    expect(send(&front(bench), 2, b"game"), RESERVE);
}

fn the_launcher_hears_how_its_child_ended() {
    let (bench, launcher) = with_launcher();
    expect(send(&launcher, 2, b"solitaire"), FAIL);
    assert_eq!(text(&launcher, launch::DRIVER, 6, 0), "there is no such app");
    send(&launcher, 2, b"game");
    front(bench).syscall(6, [1, 0, 0, 0]);
    assert_eq!((bench.front().as_str(), launcher.upcall(launch::DRIVER, 0)), ("game", None));
    front(bench).exit(7);
    assert_eq!((bench.front().as_str(), launcher.upcall(launch::DRIVER, 0)), ("launcher", Some([0, 7, 0])));
    send(&launcher, 2, b"game");
    front(bench).fault(0x1234);
    assert_eq!(launcher.upcall(launch::DRIVER, 0).map(|[kind, address, _]| [kind, address]), Some([1, 0x1234]));
    assert!(text(&launcher, launch::DRIVER, 6, 0).starts_with("game faulted: forbidden read of 0x00001234"));
}

fn the_launcher_loads_an_app_in_pieces() {
    let (bench, launcher) = with_launcher();
    let binary = Puppet::binary("paint", PUPPET_RAM);
    expect(send(&launcher, 4, &binary), OFF);
    expect(send(&launcher, 3, &Puppet::binary("Game", 0)), FAIL);
    send(&launcher, 3, &binary[..100]);
    expect(send(&launcher, 5, b""), FAIL);
    assert_eq!(text(&launcher, launch::DRIVER, 6, 0), "it is shorter than its header says");
    send(&launcher, 3, &binary[..100]);
    send(&launcher, 4, &[&binary[100..], &[0; 2000]].concat());
    assert!(send(&launcher, 5, b"red").is_success());
    assert_eq!([bench.front(), text(&front(bench), system::DRIVER, 1, 0)], ["paint", "red"]);
    assert!(!front(bench).id().is_built_in());
}

fn the_default_app_is_restarted_up_to_a_limit() {
    let (bench, supervisor, notices) = supervised();
    supervisor.start("");
    for restarts in 0..=RESTART_LIMIT {
        assert_eq!((front(bench).id().restarts(), notices.0.take()), (restarts, String::new()));
        let printed = printed_by(|| front(bench).fault(4));
        assert!(printed.starts_with("kernel: launcher faulted: forbidden read of 0x00000004"));
    }
    assert_eq!(bench.front(), "");
    assert!(notices.0.take().starts_with("launcher faulted: forbidden read of 0x00000004"));
    supervisor.start("solitaire now");
    assert_eq!(notices.0.take(), "Cannot start solitaire: there is no such app");
}

fn closing_the_last_app_starts_the_default() {
    // There is memory for one app only.
    let bench = Bench::with_pages(PUPPET_PAGES);
    let supervisor = add(bench);
    bench.kernel.set_supervisor(supervisor);
    supervisor.start("game");
    for _ in 0..2 {
        bench.kernel.close(front(bench).id());
        assert_eq!((bench.front().as_str(), bench.kernel.processes().count()), ("launcher", 1));
    }
}

fn the_process_console_starts_lists_and_stops() {
    let (bench, supervisor, _) = supervised();
    let parts = console::add(bench);
    parts.console.set_process_console(leak(ProcessConsole::new(bench.kernel, supervisor, parts.terminal)));
    let answer = |line: &str| {
        printed_by(|| {
            parts.uart.receive(line.as_bytes());
            bench.settle();
        })
    };
    assert_eq!(answer("start\r\nstart gamx\x7Fe\r\nfault\n"), "no app has faulted\n");
    let list = answer("list\n");
    assert!(list.contains("launcher         back") && list.contains("game             front"), "{list}");
    front(bench).fault(8);
    assert!(answer("fault\n").starts_with("game: forbidden read of 0x00000008"));
    assert_eq!(answer("start game\nstop GAME\n"), "kernel: game was closed\n");
    assert_eq!(answer("stop game\n"), "no such app is running\n");
    assert_eq!(answer(&("x".repeat(300) + "\n")), "the line is longer than 256 bytes\n");
    // Ctrl-C gets past an app that reads the console.
    answer("start game\n");
    front(bench).command(capsules_core::console::DRIVER, 2, 0, 0);
    assert_eq!(answer("list\n\x03"), "kernel: game was closed\n");
}
