use capsules_media::display::{DRIVER, DisplayDriver};
use capsules_media::redraw::{self, Redraw};
use kernel::CommandReturn;
use kernel::dma::Coherent;
use kernel::hil::time::Alarm;
use kernel::ErrorCode::{ALREADY, BUSY, INVAL, NOSUPPORT, RESERVE};
use kernel::hil::display::{Beam, Display, Notice};
use kernel::puppet::Puppet;

use crate::bench::{Bench, expect, leak};
use crate::fakes::{FakeAlarm, FakeDisplay, fake};

tests!(
    a_flip_swaps_frames_at_the_blank,
    bad_frames_are_refused,
    the_panel_follows_the_front,
    a_dead_process_s_frame_is_kept_until_it_is_off_the_panel,
    the_backlight_is_the_front_s,
    a_notice_shows_until_an_app_comes,
    only_the_owner_of_the_picture_redraws_it,
);

const USUAL_BACKLIGHT: u8 = 200;

/// Format, stride, size, and destination.
pub const PICTURE: [u16; 8] = [0, 16, 8, 4, 0, 0, 40, 20];
pub const WINDOW: [u16; 8] = [1, 16, 8, 4, 32, 16, 8, 4];

pub fn add(bench: Bench) -> (&'static FakeDisplay, &'static DisplayDriver<'static>) {
    let panel = fake::<FakeDisplay>();
    let driver = bench.add(DRIVER, |grant| DisplayDriver::new(panel, USUAL_BACKLIGHT, grant));
    panel.set_client(driver);
    (panel, driver)
}

/// A new frame whose first byte is `mark`.
fn frame(app: &Puppet, mark: u8) -> usize {
    let address = app.allocate(64);
    app.memory(address, 1)[0].set(mark);
    address
}

pub fn show(app: &Puppet, layer: usize, address: usize, description: [u16; 8]) -> CommandReturn {
    app.allow_read_only(DRIVER, 0, description.map(u16::to_le_bytes).as_flattened());
    app.command(DRIVER, 2, layer, address)
}

fn flip(app: &Puppet) -> CommandReturn {
    app.command(DRIVER, 4, 0, 0)
}

fn loans(app: &Puppet) -> usize {
    app.id().usage().unwrap().loans
}

fn a_flip_swaps_frames_at_the_blank() {
    let bench = Bench::new();
    let ((panel, _), app) = (add(bench), bench.process("app"));
    assert_eq!(app.command(DRIVER, 1, 0, 0).values(), [40, 20, 2]);
    let [first, second, window] = [1, 2, 3].map(|mark| frame(&app, mark));
    expect(show(&app, 0, first, PICTURE), ());
    expect(show(&app, 2, window, WINDOW), ());
    assert!(!panel.blank());
    expect(flip(&app), ());
    expect(show(&app, 0, second, PICTURE), BUSY);
    assert_eq!(app.upcall(DRIVER, 0), None);
    panel.blank();
    assert_eq!((panel.marks(), app.upcall(DRIVER, 0)), ([Some(1), None, Some(3)], Some([0; 3])));
    assert_eq!(panel.layer(2).unwrap().0.destination.x, 32);

    expect(show(&app, 0, first, PICTURE), BUSY);
    show(&app, 0, second, PICTURE);
    expect(app.command(DRIVER, 3, 0, 0), ALREADY);
    app.command(DRIVER, 3, 2, 0);
    flip(&app);
    assert_eq!(loans(&app), 3);
    panel.blank();
    assert_eq!((panel.marks(), loans(&app)), ([Some(2), None, None], 1));
}

fn bad_frames_are_refused() {
    let bench = Bench::new();
    let (_, app) = (add(bench), bench.process("app"));
    let own = frame(&app, 1);
    for (layer, address, field, value, error) in [
        (3, own, 0, 1, INVAL),
        (0, own + 4, 0, 0, INVAL),
        (0, frame(&bench.process("other"), 1), 0, 0, INVAL),
        (0, own, 0, 1, NOSUPPORT),
        (0, own, 0, 3, NOSUPPORT),
        (0, own, 1, 12, INVAL),
        (0, own, 2, 0, INVAL),
        (0, own, 3, 60_000, INVAL),
        (0, own, 4, 1, INVAL),
        (0, own, 7, 21, INVAL),
        (1, own, 0, 1, NOSUPPORT),
    ] {
        let mut description = PICTURE;
        description[field] = value;
        expect(show(&app, layer, address, description), error);
    }
    assert_eq!(loans(&app), 0);
}

fn the_panel_follows_the_front() {
    let bench = Bench::new();
    let ((panel, _), menu) = (add(bench), bench.process("menu"));
    show(&menu, 0, frame(&menu, 1), PICTURE);
    show(&menu, 1, frame(&menu, 2), WINDOW);
    flip(&menu);
    let game = bench.process("game2");
    show(&game, 0, frame(&game, 3), PICTURE);
    flip(&game);
    panel.settle();
    assert_eq!((panel.marks(), menu.upcall(DRIVER, 0)), ([Some(3), None, None], Some([0; 3])));

    show(&menu, 0, frame(&menu, 4), PICTURE);
    flip(&menu);
    assert_eq!((panel.blank(), menu.upcall(DRIVER, 0)), (false, None));
    game.exit(0);
    panel.settle();
    assert_eq!((panel.marks(), menu.upcall(DRIVER, 0), loans(&menu)), ([Some(4), Some(2), None], Some([0; 3]), 2));

    // Without a flip of its own, it gets back what it had.
    let visitor = bench.process("visitor");
    panel.settle();
    assert_eq!(panel.marks(), [None; 3]);
    visitor.exit(0);
    panel.settle();
    assert_eq!((panel.marks(), menu.upcall(DRIVER, 0)), ([Some(4), Some(2), None], None));
}

fn a_dead_process_s_frame_is_kept_until_it_is_off_the_panel() {
    let bench = Bench::new();
    let (free, (panel, _), app) = (bench.kernel.free_memory(), add(bench), bench.process("app"));
    show(&app, 0, frame(&app, 1), PICTURE);
    flip(&app);
    app.exit(0);
    for still_kept in [true, true, false] {
        bench.settle();
        assert_eq!(bench.kernel.free_memory() < free, still_kept);
        panel.blank();
    }
    assert_eq!(panel.marks(), [None; 3]);
}

fn the_backlight_is_the_front_s() {
    let bench = Bench::new();
    let ((panel, _), behind, front) = (add(bench), bench.process("behind"), bench.process("front"));
    expect(behind.command(DRIVER, 5, 9, 0), RESERVE);
    expect(front.command(DRIVER, 5, 0, 0), ());
    assert_eq!(panel.backlight.get(), Some(0));
    front.exit(0);
    assert_eq!(panel.backlight.get(), Some(USUAL_BACKLIGHT));
}

fn a_notice_shows_until_an_app_comes() {
    let bench = Bench::with_pages(32);
    let (free, (panel, driver)) = (bench.kernel.free_memory(), add(bench));
    driver.show(format_args!("{}", "a long story ".repeat(15)));
    panel.settle();
    let lit = panel.layer(0).unwrap().1.iter().filter(|&&byte| byte == 0xFF).count();
    assert!((2000..10_000).contains(&lit), "{lit}");
    let app = bench.process("app");
    panel.settle();
    app.exit(0);
    assert_eq!((panel.marks(), bench.kernel.free_memory()), ([None; 3], free));
}

fn only_the_owner_of_the_picture_redraws_it() {
    struct StillBeam;

    impl Beam for StillBeam {
        fn microseconds_to(&self, row: u16) -> Option<u32> {
            Some(5000 + u32::from(row))
        }
    }

    let (bench, alarm) = (Bench::new(), fake::<FakeAlarm>());
    let ((panel, driver), other, app) = (add(bench), bench.process("other"), bench.process("app"));
    bench.kernel.add_driver(redraw::DRIVER, leak(Redraw::new(driver, &StillBeam, &Coherent, alarm)));
    let [begin, end] = [2, 3].map(|command| move |app: &Puppet| app.command(redraw::DRIVER, command, 0, 0));
    expect(app.command(redraw::DRIVER, 1, 7, 0), 5007_u32);
    show(&app, 0, frame(&app, 1), PICTURE);
    flip(&app);
    expect(begin(&app), RESERVE);
    panel.blank();
    expect(begin(&other), RESERVE);
    expect(begin(&app), ());
    end(&other);
    assert!(alarm.is_armed());
    end(&app);
    assert!(!alarm.is_armed());
}
