//! Lays a game out as an in-place pack: all that loading would compile, compiled once and for all.
//!
//! Every lump keeps its place and name. Compiled values take over the lumps that they come from, and
//! what only went into them is left empty. Then come the patches, the demos and the textures.

use alloc::{collections::BTreeSet, format, string::String, vec::Vec};

use doom_render::{Colors, Graphics, PixelFormat, Showing, SpriteIndex, TEXELS, textures_shown};
use doom_world::{Catalog, CompiledLevel, Definitions, Level, Sprite, lumps_of_level};
use wad::{InPlace, Library, LumpId, LumpName, Section};

use crate::{
    Error, Host, Options,
    content::Content,
    dehacked::{self, Patched},
    demo,
    host::{File, Terse},
};

const GRAPHICS_BUDGET: usize = 64 << 20;
/// The starts of the names of lumps for a PC's speaker, sound card and text screen.
const UNUSED: [&str; 4] = ["DP", "DMXGUS", "ENDOOM", "TEXTURE2"];

/// The lump under which a pack holds a demo that came as a file.
pub(crate) fn demo_lump(path: &str) -> LumpName {
    let name = path.rsplit(['/', '\\']).next().unwrap_or(path).to_ascii_uppercase();
    let stem = name.strip_suffix(".LMP").unwrap_or(&name);
    LumpName::format(format_args!("{:08X}", crc32fast::hash(stem.as_bytes())))
}

/// `paths` are a game and any add-ons, patches and demos. With no `levels` named, all go in.
/// A game that is such a pack already just gets the patches and demos.
pub fn lay_out(paths: &[String], levels: &[LumpName], host: &mut dyn Host) -> Result<Vec<u8>, Error> {
    let Content { library, patches, demos, .. } =
        Content::gather(&Options { files: paths.into(), ..Options::default() }, host)?;
    let definitions = Patched::load(&library, true, &patches, host)?.definitions;
    let mut catalog = Catalog::load(&library, &mut Terse::new(host))?;
    let mut pack = Pack::of(&library)?;
    let textures = if library.is_in_place() {
        pack.lumps.split_off(pack.lumps.len().saturating_sub(2 * catalog.textures.len()))
    } else {
        let shown = pack.compile_levels(levels, &catalog, &definitions, host)?;
        pack.compile_graphics(&definitions)?;
        pack.replace(Catalog::LUMP, &mut catalog)?;
        compile_textures(&library, &catalog, &shown)?
    };
    let patches = patches.iter().map(|path| (path, "DEHACKED".into(), dehacked::MAX_SIZE));
    for (path, name, limit) in patches.chain(demos.iter().map(|path| (path, demo_lump(path), demo::MAX_SIZE)))
    {
        let bytes = File::open(host, path)?.whole(limit).map_err(|problem| Error::in_file(path, problem))?;
        pack.lumps.push((name, bytes));
    }
    pack.lumps.extend(textures);
    wad::in_place::build(pack.lumps).map_err(|cause| wad::Error { file: paths.join(" "), cause }.into())
}

type Lumps = Vec<(LumpName, Vec<u8>)>;

struct Pack<'a> {
    library: &'a Library,
    lumps: Lumps,
}

impl<'a> Pack<'a> {
    /// With the lumps that are used as they are.
    fn of(library: &'a Library) -> Result<Self, Error> {
        let mut left_out: BTreeSet<LumpId> = library.section_in_load_order(Section::Patches).collect();
        left_out.extend(library.ids().flat_map(|id| lumps_of_level(library, id)));
        let lump = |id| {
            let name = library.name(id);
            let is_used = !UNUSED.iter().any(|start| name.bytes().starts_with(start.as_bytes()));
            let is_kept =
                library.is_in_place() || is_used && !left_out.contains(&id) && library.check(id).is_ok();
            Ok((name, if is_kept { library.read(id)? } else { Vec::new() }))
        };
        Ok(Self { library, lumps: library.ids().map(lump).collect::<Result<_, Error>>()? })
    }

    fn replace(&mut self, name: impl Into<LumpName>, value: &mut impl InPlace) -> Result<(), Error> {
        self.lumps[doom_world::Error::require(self.library, name)?.index()].1 = value.lay_out();
        Ok(())
    }

    /// Gives the textures that the levels show.
    fn compile_levels(
        &mut self,
        wanted: &[LumpName],
        catalog: &Catalog,
        definitions: &Definitions,
        host: &mut dyn Host,
    ) -> Result<BTreeSet<Showing>, Error> {
        let library = self.library;
        let levels = || (0..=9).flat_map(|episode| (1..=99).map(move |map| Level { episode, map }));
        if let Some(absent) = wanted
            .iter()
            .find(|&&name| library.find(name).is_none() || levels().all(|level| level.lump_name() != name))
        {
            return Err(Error::Usage(format!("there is no level {absent}")));
        }
        let mut textures = BTreeSet::new();
        for level in levels().filter(|level| wanted.is_empty() || wanted.contains(&level.lump_name())) {
            let Some(marker) = library.find(level.lump_name()) else { continue };
            let compiled = CompiledLevel::read(library, marker, catalog, definitions, &mut Terse::new(host));
            let mut compiled = compiled.map_err(|flaw| doom_world::Error::flawed(library, marker, flaw))?;
            textures.extend(textures_shown(&compiled.map, &compiled.sides, catalog));
            textures.insert(Showing::Wall(catalog.texture_gallery.find(level.sky()).unwrap_or_default()));
            self.replace(level.lump_name(), &mut compiled)?;
        }
        Ok(textures)
    }

    fn compile_graphics(&mut self, definitions: &Definitions) -> Result<(), Error> {
        let library = self.library;
        let require = |name| doom_world::Error::require(library, name);
        let mut colors =
            Colors::load(library, require("PLAYPAL")?, require(Colors::LUMP)?, PixelFormat::Rgb565)?;
        colors.make_ready()?;
        self.replace(Colors::LUMP, &mut colors)?;
        self.lumps[require("PLAYPAL")?.index()].1.clear();

        let mut sprites = SpriteIndex::new(library, definitions);
        for id in Sprite::ALL.iter().flat_map(|&sprite| sprites.lumps_of(sprite)).collect::<BTreeSet<_>>() {
            // The last posts are read on past the lump's end.
            self.lumps[id.index()].1 = [&library.read(id)?[..], &[0; TEXELS]].concat();
        }
        self.replace(SpriteIndex::LUMP, &mut sprites)
    }
}

fn compile_textures(library: &Library, catalog: &Catalog, shown: &BTreeSet<Showing>) -> Result<Lumps, Error> {
    let (mut graphics, ids) = (Graphics::new(GRAPHICS_BUDGET), || catalog.textures.ids());
    let lump = |texture| {
        let compiled = shown.contains(&texture).then(|| graphics.compiled(library, catalog, texture));
        Ok((LumpName::default(), compiled.transpose()?.unwrap_or_default()))
    };
    ids().map(Showing::Wall).chain(ids().map(Showing::WithHoles)).map(lump).collect()
}
