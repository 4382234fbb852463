use embedded_graphics::prelude::*;
use pad::{Event, Finger, Layout, Motion, Pad, STICK_RANGE, Style};

const PANEL: Size = Size::new(1024, 768);
const SCREENS: &[&str] = &["play", "menu"];
const TABLE: &str = "\
version 1
# action screens x y width height shape margin hold label
l      play   100 100 100 100 box    12 50 :left
r      play   220 100 100 100 box    12 50 :right
a      play   400 100 100 100 box    12 50 A
b      play   600 100 100 100 box    12 50 B
c      play   800 100 100 100 round  12 50 Two words
f+drag play   800 500 150 150 round  12 50 FIRE
stick  play   100 500 180 180 round 100 50
drag   play   512 300 512 468 hidden  0 50
m      menu   800 500 150 150 box    12 50 OK
";

fn parse(text: &str) -> Result<Layout<char>, String> {
    Layout::parse(text, PANEL, SCREENS).map_err(|error| error.to_string())
}

fn new_pad() -> Pad<char> {
    Pad::new(parse(TABLE).unwrap(), Style::default(), "play")
}

/// Reports fingers numbered by their place in the list, and gives the events that follow.
fn touch(pad: &mut Pad<char>, now_ms: u32, points: &[(i32, i32)]) -> Vec<Event<char>> {
    let fingers: Vec<_> = (0..).zip(points).map(|(id, &at)| Finger { id, at: at.into() }).collect();
    pad.touch(now_ms, &fingers);
    std::iter::from_fn(|| pad.next_event()).collect()
}

#[test]
fn five_fingers_hold_five_buttons() {
    let events = touch(&mut new_pad(), 0, &[(150, 150), (250, 150), (450, 150), (650, 150), (850, 150)]);
    assert_eq!(events, ['l', 'r', 'a', 'b', 'c'].map(Event::Press));
}

#[test]
fn the_margin_is_twelve_pixels_and_the_nearer_button_wins() {
    assert_eq!(touch(&mut new_pad(), 0, &[(388, 88)]), [Event::Press('a')]);
    assert_eq!(touch(&mut new_pad(), 0, &[(387, 150)]), [Event::Tap(Point::new(387, 150))]);
    assert_eq!(touch(&mut new_pad(), 0, &[(211, 150)]), [Event::Press('r')]);
}

#[test]
fn a_finger_slides_from_one_button_to_the_next() {
    let mut pad = new_pad();
    touch(&mut pad, 0, &[(150, 150)]);
    assert_eq!(touch(&mut pad, 10, &[(250, 150)]), [Event::Release('l'), Event::Press('r')]);
}

#[test]
fn a_missed_report_releases_nothing_but_a_lift_does() {
    let mut pad = new_pad();
    touch(&mut pad, 0, &[(150, 150)]);
    assert_eq!(touch(&mut pad, 10, &[]), []);
    assert_eq!(touch(&mut pad, 40, &[(151, 150)]), []);
    assert_eq!(touch(&mut pad, 100, &[]), []);
    assert_eq!(touch(&mut pad, 150, &[]), [Event::Release('l')]);
}

#[test]
fn the_stick_centres_under_the_thumb_and_trails_it() {
    let mut pad = new_pad();
    touch(&mut pad, 0, &[(60, 700)]);
    assert_eq!(pad.stick(), Point::zero());
    touch(&mut pad, 10, &[(60, 670)]);
    assert_eq!(pad.stick(), Point::new(0, -STICK_RANGE / 2));
    touch(&mut pad, 20, &[(60, 400)]);
    assert_eq!(pad.stick(), Point::new(0, -STICK_RANGE));
    touch(&mut pad, 30, &[(60, 460)]);
    assert_eq!(pad.stick(), Point::zero());
}

#[test]
fn the_thumb_on_fire_also_drags_and_two_fingers_pinch() {
    let mut pad = new_pad();
    touch(&mut pad, 0, &[(870, 570)]);
    assert_eq!(touch(&mut pad, 10, &[(600, 580)]), []);
    assert!(pad.is_held('f'));
    assert_eq!(pad.take_motion(), Motion { drag: Point::new(-270, 10), pinch: 0 });

    let mut pad = new_pad();
    touch(&mut pad, 0, &[(600, 400), (700, 400)]);
    touch(&mut pad, 10, &[(580, 400), (730, 400)]);
    assert_eq!(pad.take_motion(), Motion { drag: Point::zero(), pinch: 50 });
}

#[test]
fn the_press_that_changes_the_screen_presses_nothing_there() {
    let mut pad = new_pad();
    pad.set_screen("menu");
    assert_eq!(touch(&mut pad, 0, &[(870, 570)]), [Event::Press('m')]);
    pad.set_screen("play");
    assert_eq!(touch(&mut pad, 10, &[(871, 570)]), [Event::Release('m')]);
}

#[test]
fn left_handed_swaps_sides_and_keeps_arrows_in_order() {
    let mut pad = Pad::new(parse(TABLE).unwrap(), Style { left_handed: true, ..Style::default() }, "play");
    assert_eq!(touch(&mut pad, 0, &[(760, 150), (870, 150), (150, 570)]), ['l', 'r', 'f'].map(Event::Press));
}

#[test]
fn only_the_pressed_window_changes_and_it_turns_from_white_to_amber() {
    let corner_of_a = |face: &pad::Face| {
        let stride = face.area.size.width as usize;
        let mut pixels = vec![1; stride * face.area.size.height as usize];
        face.paint(&mut pixels, stride);
        let at = Point::new(415, 115) - face.area.top_left;
        pixels[at.y as usize * stride + at.x as usize]
    };
    let mut pad = new_pad();
    let before = pad.take_faces(4).unwrap();
    assert_eq!((before.len(), pad.take_faces(4)), (4, None));
    touch(&mut pad, 0, &[(450, 150)]);
    let after = pad.take_faces(4).unwrap();

    let changed = before.iter().zip(&after).filter(|(before, after)| before != after);
    let colors: Vec<_> = changed.map(|(before, after)| (corner_of_a(before), corner_of_a(after))).collect();
    assert_eq!(colors, [(0x5fff, 0xbfb0)]);
}

#[test]
fn no_gesture_leaves_a_control_stuck() {
    for seed in 0..10_000 {
        let mut random = fastrand::Rng::with_seed(seed);
        let anywhere = |random: &mut fastrand::Rng| Point::new(random.i32(0..1024), random.i32(0..768));
        let (mut pad, mut fingers, mut now_ms) = (new_pad(), [None; 5], random.u32(..));
        for _ in 0..random.usize(1..40) {
            let finger = &mut fingers[random.usize(..5)];
            match random.u8(..10) {
                0..3 => *finger = Some(anywhere(&mut random)),
                3..5 => *finger = None,
                5 => pad.set_screen(SCREENS[random.usize(..2)]),
                6 => pad.set_enabled('a', random.bool()),
                _ => *finger = finger.map(|at| at + Point::new(random.i32(-90..90), random.i32(-90..90))),
            }
            let down = (0..).zip(fingers).filter_map(|(id, at)| Some(Finger { id, at: at? }));
            let mut report: Vec<_> = down.filter(|_| random.u8(..8) != 0).collect();
            if random.u8(..10) == 0 {
                report.push(Finger { id: random.u8(..5), at: anywhere(&mut random) });
            }
            now_ms = now_ms.wrapping_add(random.u32(..30));
            pad.touch(now_ms, &report);
        }
        let mut events = touch(&mut pad, now_ms, &[]);
        events.extend(touch(&mut pad, now_ms.wrapping_add(50), &[]));

        let mut held = std::collections::BTreeSet::new();
        for event in events {
            match event {
                Event::Press(action) => assert!(held.insert(action), "seed {seed}"),
                Event::Release(action) => assert!(held.remove(&action), "seed {seed}"),
                Event::Tap(_) => {}
            }
        }
        assert_eq!((held.len(), pad.stick()), (0, Point::zero()), "seed {seed}");
    }
}

#[test]
fn a_table_saved_on_windows_reads_the_same() {
    let saved =
        format!("\u{feff}{}", TABLE.replace('\n', " \r\n").replace("play", "PLAY").replace("box", "Box\t"));
    assert_eq!(parse(&saved), parse(TABLE));
}

#[test]
fn a_bad_line_is_named() {
    let with = |line: &str| parse(&format!("{TABLE}{line}")).unwrap_err();
    assert_eq!(with("jump play 0 0 9 9 box 0 0"), "line 12: 'jump' is not a valid action");
    assert_eq!(with("z play,shop 0 0 9 9 box 0 0"), "line 12: 'play,shop' is not a valid list of screens");
    assert_eq!(with("z play 0 0 9"), "line 12: the height is missing");
    assert_eq!(with("z play 150 150 9 9 box 0 0"), "line 12: the control overlaps that of line 3");
    assert!(with("z play 1020 0 9 9 box 0 0").ends_with("within the panel's 1024x768 pixels"));
    assert_eq!(parse("version 2").unwrap_err(), "line 1: the table must begin with 'version 1'");
}
