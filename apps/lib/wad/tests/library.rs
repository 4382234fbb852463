use wad::{Cause, Library, LumpName, Picture, Section, Sound};

fn file(lumps: &[(&str, &str)]) -> Vec<u8> {
    wad::build(lumps.iter().map(|&(name, text)| (name, text.as_bytes())))
}

fn shareware() -> Vec<u8> {
    std::fs::read(concat!(env!("HELLCAT_WADS"), "/doom1.wad")).unwrap()
}

#[test]
fn the_later_file_wins_in_any_letter_case() {
    let mut library = Library::open("a.wad", file(&[("ONE", "old"), ("TWO", "kept")])).unwrap();
    library.add("b.wad", file(&[("one", "new")])).unwrap();

    let one = library.find("One").unwrap();
    assert_eq!((library.read(one).unwrap(), library.file_name(one)), (b"new".to_vec(), "b.wad"));
    assert_eq!(library.find_all("ONE").len(), 2);
    assert_eq!(library.read(library.find("TWO").unwrap()).unwrap(), b"kept");
    assert_eq!(library.find("THREE"), None);
}

#[test]
fn a_name_ends_at_its_first_nul() {
    assert_eq!(LumpName::from_bytes(b"map01\0xy"), LumpName::new("MAP01"));
}

#[test]
fn sections_merge_in_place_and_end_with_their_file() {
    let game = [("F_START", ""), ("F1_START", ""), ("A", "1"), ("B", "1"), ("F_END", ""), ("X", "1")];
    let mut library = Library::open("a.wad", file(&game)).unwrap();
    library.add("b.wad", file(&[("FF_START", ""), ("C", "2"), ("A", "2")])).unwrap();
    library.add("c.wad", file(&[("D", "3")])).unwrap();

    let describe = |id| format!("{} {}", library.name(id), library.file_name(id));
    let flats: Vec<_> = library.section(Section::Flats).into_iter().map(describe).collect();
    assert_eq!(flats, ["A b.wad", "B a.wad", "C b.wad"]);
}

#[test]
fn following_stays_within_the_file() {
    let mut library = Library::open("a.wad", file(&[("MAP01", ""), ("THINGS", "t")])).unwrap();
    library.add("b.wad", file(&[("LINEDEFS", "l")])).unwrap();
    assert_eq!(library.following(library.find("MAP01").unwrap()).count(), 1);
}

#[test]
fn bad_files_are_named_with_their_cause() {
    let refusal = |bytes: Vec<u8>| Library::open("x.wad", bytes).err().unwrap();
    assert_eq!(refusal(b"PK\x03\x04 some archive".to_vec()).to_string(), "x.wad: not a WAD file");
    assert_eq!(refusal(Vec::new()).cause, Cause::NotAWad);
    assert_eq!(refusal(shareware()[..1_000_000].to_vec()).cause, Cause::DirectoryPastEnd);
    assert_eq!(refusal(file(&vec![("A", ""); wad::MAX_LUMPS + 1])).cause, Cause::TooManyLumps);
}

#[test]
fn a_lump_that_lies_about_its_size_fails_alone() {
    let mut bytes = file(&[("GOOD", "fine"), ("BAD", "data")]);
    let size_field = bytes.len() - 12;
    bytes[size_field..][..4].copy_from_slice(&0x7fff_ffff_u32.to_le_bytes());
    let library = Library::open("x.wad", bytes).unwrap();

    let read = |name| library.read(library.find(name).unwrap());
    assert_eq!(read("BAD").unwrap_err().cause, Cause::LumpPastEnd("BAD".into()));
    assert_eq!(read("GOOD").unwrap(), b"fine");
}

#[test]
fn reads_the_shareware_title_and_pistol() {
    let library = Library::open("doom1.wad", shareware()).unwrap();
    let read = |name| library.read(library.find(name).unwrap()).unwrap();

    let title = read("TITLEPIC");
    let title = Picture::parse(&title).unwrap();
    let opaque: usize = (0..320).flat_map(|x| title.column(x)).map(|post| post.pixels.len()).sum();
    assert_eq!((title.header.width, title.header.height, opaque), (320, 200, 64_000));

    let pistol = read("DSPISTOL");
    let sound = Sound::parse(&pistol).unwrap();
    assert_eq!((sound.rate, sound.samples.len()), (11_025, pistol.len() - 40));
    assert_eq!(Sound::parse(&pistol[..1000]).unwrap().samples.len(), 960);
    assert_eq!(Sound::parse(&pistol[..30]), None);
}

#[test]
fn damaged_files_never_yield_more_than_they_hold() {
    let game = Library::open("doom1.wad", shareware()).unwrap();
    let lumps =
        ["TROOA1", "DSITEMUP", "STFST00"].map(|name| (name, game.read(game.find(name).unwrap()).unwrap()));
    let clean = wad::build(lumps.iter().map(|(name, bytes)| (*name, &bytes[..])));

    for seed in 0..3000 {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut bytes = clean.clone();
        for _ in 0..random.usize(1..40) {
            let region = [0..200, 0..clean.len(), clean.len() - 48..clean.len()];
            let region = random.choice(region).unwrap();
            bytes[random.usize(region)] = random.u8(..);
        }
        let Ok(library) = Library::open("x.wad", bytes) else { continue };
        for lump in library.ids().filter_map(|id| library.read(id).ok()) {
            assert!(lump.len() <= clean.len());
            assert!(Sound::parse(&lump).is_none_or(|sound| sound.samples.len() < lump.len()));
            let Some(picture) = Picture::parse(&lump) else { continue };
            for post in (0..picture.header.width.into()).flat_map(|x| picture.column(x)) {
                assert_eq!(post.pixels, &lump[post.offset..][..post.pixels.len()]);
            }
        }
    }
}
