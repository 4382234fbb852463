//! Old patches name a text by quoting the original's. Those are known here by their CRC-32, in lower case.

use alloc::{format, string::String};

#[rustfmt::skip]
const TEXTS: &[(u32, &str)] = &[
    (0xb9c4133a, "GOTARMOR"), (0x0dfd9127, "GOTMEGA"), (0xe6b19cc4, "GOTARMBONUS"),
    (0x93237fb7, "GOTHTHBONUS"), (0xbd31bed7, "GOTSTIM"), (0xe89e0a2a, "GOTMEDIKIT"),
    (0x8b5a03f8, "GOTSUPER"), (0x93c426e7, "GOTMSPHERE"), (0x95a36fd8, "GOTBLUECARD"),
    (0x70a3f9d8, "GOTBLUESKUL"), (0xc39d97f5, "GOTYELWCARD"), (0xe3ef8f27, "GOTYELWSKUL"),
    (0x7c0775f9, "GOTREDCARD"), (0x015efce5, "GOTREDSKULL"), (0x00c889fd, "GOTINVUL"),
    (0x47173405, "GOTBERSERK"), (0xa88d44d4, "GOTINVIS"), (0xf2f24feb, "GOTSUIT"), (0x8c3e76e4, "GOTMAP"),
    (0xa107d992, "GOTVISOR"), (0x4f86faac, "GOTCLIP"), (0x2531445b, "GOTCLIPBOX"), (0x640b157c, "GOTSHELLS"),
    (0xc7729c7d, "GOTSHELLBOX"), (0x7fdc4b69, "GOTROCKET"), (0xd952d835, "GOTROCKBOX"),
    (0x03d9d048, "GOTCELL"), (0x718cdb73, "GOTCELLBOX"), (0xc99918ab, "GOTBACKPACK"),
    (0x2752ff96, "GOTCHAINSAW"), (0xd5f4bea7, "GOTSHOTGUN"), (0x03f67dba, "GOTSHOTGUN2"),
    (0x0529f771, "GOTCHAINGUN"), (0xdb95a161, "GOTLAUNCHER"), (0x31483127, "GOTPLASMA"),
    (0x151100ad, "GOTBFG9000"), (0xe3a23554, "PD_BLUEK"), (0x1d10fea0, "PD_BLUEO"),
    (0xdbe12a53, "PD_YELLOWK"), (0x417c8db0, "PD_YELLOWO"), (0x5edbe987, "PD_REDK"), (0x1e0e802c, "PD_REDO"),
    (0x223cd8dc, "GGSAVED"), (0x4cb23eaf, "MSGON"), (0xf82fadaf, "MSGOFF"), (0xadb9286f, "EMPTYSTRING"),
    (0x8482166a, "QUITMSG"), (0x0a936ae4, "ENDGAME"), (0x4fae971d, "NIGHTMARE"), (0xa483e49d, "SWSTRING"),
    (0x71090980, "SAVEDEAD"), (0x121a21a2, "QSAVESPOT"), (0xb5423f33, "AMSTR_FOLLOWON"),
    (0x016f82c1, "AMSTR_FOLLOWOFF"), (0xc5d30960, "AMSTR_GRIDON"), (0xf37d13b9, "AMSTR_GRIDOFF"),
    (0x8e6af646, "AMSTR_MARKEDSPOT"), (0x3e59c34b, "AMSTR_MARKSCLEARED"), (0xae94a117, "STSTR_DQDON"),
    (0x3d77b08e, "STSTR_DQDOFF"), (0xf4619dd1, "STSTR_FAADDED"), (0xf99316b9, "STSTR_KFAADDED"),
    (0x97f16ae8, "STSTR_NCON"), (0x104c3ac8, "STSTR_NCOFF"), (0x252ced4d, "STSTR_BEHOLD"),
    (0x5a2719a9, "STSTR_BEHOLDX"), (0xcfaf9d1b, "STSTR_MUS"), (0x6644d4ec, "STSTR_NOMUS"),
    (0x67cb2908, "STSTR_CHOPPERS"), (0x2cc3e6b3, "STSTR_CLEV"), (0x2b2b3041, "CC_ZOMBIE"),
    (0xc0700100, "CC_SHOTGUN"), (0x8053725a, "CC_HEAVY"), (0x38114d6b, "CC_IMP"), (0xae0842e5, "CC_DEMON"),
    (0xf52a5dc3, "CC_LOST"), (0xb47057e5, "CC_CACO"), (0xf13bf06e, "CC_HELL"), (0x6609a5ef, "CC_BARON"),
    (0x779fa3f8, "CC_ARACH"), (0x0dd0e0e3, "CC_PAIN"), (0xe08aee0c, "CC_REVEN"), (0x6397ac30, "CC_MANCU"),
    (0xd90e99cd, "CC_ARCH"), (0x64d2d67e, "CC_SPIDER"), (0x43b5cf2e, "CC_CYBER"), (0x2518a0a6, "CC_HERO"),
    (0x3996b79b, "E1TEXT"), (0xe95d8d18, "E2TEXT"), (0x32b771c5, "E3TEXT"), (0xab6225fb, "E4TEXT"),
    (0xb92993b8, "C1TEXT"), (0x6753b75e, "C2TEXT"), (0xb1f9d3a3, "C3TEXT"), (0x23929291, "C4TEXT"),
    (0xef53c052, "C5TEXT"), (0x93e444ea, "C6TEXT"), (0xf316d2d1, "T1TEXT"), (0x820c1ecc, "T2TEXT"),
    (0x2a92eb46, "T3TEXT"), (0x7702b691, "T4TEXT"), (0x6058feb6, "T5TEXT"), (0x69f94df6, "T6TEXT"),
    (0x4ef45449, "P1TEXT"), (0xedd76df7, "P2TEXT"), (0x4acce4d6, "P3TEXT"), (0xeb21a87c, "P4TEXT"),
    (0xcd9b1d47, "P5TEXT"), (0xecbab0d5, "P6TEXT"),
];

/// The names of the levels of four episodes, then of Doom II, Plutonia and TNT.
#[rustfmt::skip]
const LEVELS: [u32; 4 * 9 + 3 * 32] = [
    0xf05aa07a, 0x3348d2fb, 0x5818cd01, 0xa84a2312, 0xfe693886, 0x1d0e59c6, 0x2cafeaa0, 0x37535a6a,
    0x75b0f16c, 0xb144da31, 0x2b05ddf5, 0x98f4478d, 0xddaf34d1, 0x2a538ae3, 0x2d6dd452, 0x8550feab,
    0x462db3cb, 0xc8857c2f, 0x55f39523, 0x55133bd2, 0x51d10b06, 0x19e1406c, 0xafa8b3f1, 0x3b9380b3,
    0x307e7e4a, 0x80b9b0b3, 0xe6fd176a, 0x09faa7ac, 0x3e9929fe, 0x15c7e8a7, 0x352beaed, 0x8ff84376,
    0x856825d3, 0x6119c87a, 0xc18e3be0, 0x2710835a, 0x9afbaa18, 0x23b9b1c0, 0x20380845, 0xb54c5e95,
    0xa321f78a, 0xb11ba1cd, 0x6c6ab8f3, 0x0bea1d8d, 0xc59d73ed, 0x2533d61e, 0x90415c5a, 0x19a96fc3,
    0x44860875, 0x130bef85, 0x5a3b1f7b, 0xf2043057, 0x3c35f71b, 0x802839c5, 0x39f69a47, 0x720f90ed,
    0xc81e69c0, 0x76079cfd, 0x4ee74085, 0xc3be19f4, 0x84007cbc, 0x998c15ce, 0x91743678, 0x7957f072,
    0xca87c502, 0xca7d107a, 0x720d0f81, 0x6bbc7427, 0x8d66573f, 0x37c8d2f8, 0xf875ac80, 0x8f6caeed,
    0x46846447, 0xb7030b39, 0x21ab1174, 0xa6b2ed98, 0x930648dd, 0xf87f3b47, 0xc3de02bb, 0x5b0cc79a,
    0x683b2285, 0x1169534e, 0xbbdb1207, 0xd9789a09, 0x6e7bccce, 0x36652ec2, 0x80b4e8d0, 0x41b82989,
    0x88678847, 0x25047d2f, 0x4d9aaae3, 0xaed01cda, 0x9625d97b, 0x0ebda60b, 0xe9f923e6, 0x6062e1d9,
    0xf89724a0, 0xe5688b77, 0x8b1bed11, 0xa4076dd7, 0xe616f341, 0x19987563, 0xc30b20a4, 0x1c9338c6,
    0xa81643d3, 0xee70bf02, 0x26338121, 0x9c46c28b, 0xe4fdf00c, 0x76d1f769, 0x37457a54, 0x8e03b7aa,
    0x91dbdac9, 0x89988b67, 0xacf87635, 0x8c3d54b8, 0x7d40dad1, 0x725c130d, 0x2f3f701c, 0x74018e42,
    0x402f2f26, 0x34982c60, 0xfc41412f, 0x7ccc2b0f, 0xab373310, 0x42658dba, 0x4dbf1caf, 0xdbeb94d4,
    0xfe796a81, 0xf46778c9, 0x3dc871d6, 0x18fce887,
];

/// The name of a text in BEX patches.
pub fn key_of(original: &str) -> Option<String> {
    let checksum = crc32fast::hash(original.to_ascii_lowercase().as_bytes());
    let level =
        LEVELS.iter().position(|&each| each == checksum).map(|place| match place.checked_sub(4 * 9) {
            None => format!("HUSTR_E{}M{}", place / 9 + 1, place % 9 + 1),
            Some(place) => format!("{}HUSTR_{}", ["", "P", "T"][place / 32], place % 32 + 1),
        });
    level.or_else(|| TEXTS.iter().find(|text| text.0 == checksum).map(|text| text.1.into()))
}
