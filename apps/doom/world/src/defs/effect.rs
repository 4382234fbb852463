super::enumeration! {
    /// A sound effect, named as its lump is after "DS". Patches number them from 1.
    Effect:
    Pistol Shotgn Sgcock Dshtgn Dbopn Dbcls Dbload Plasma Bfg Sawup Sawidl Sawful Sawhit Rlaunc Rxplod Firsht
    Firxpl Pstart Pstop Doropn Dorcls Stnmov Swtchn Swtchx Plpain Dmpain Popain Vipain Mnpain Pepain Slop
    Itemup Wpnup Oof Telept Posit1 Posit2 Posit3 Bgsit1 Bgsit2 Sgtsit Cacsit Brssit Cybsit Spisit Bspsit
    Kntsit Vilsit Mansit Pesit Sklatk Sgtatk Skepch Vilatk Claw Skeswg Pldeth Pdiehi Podth1 Podth2 Podth3
    Bgdth1 Bgdth2 Sgtdth Cacdth Skldth Brsdth Cybdth Spidth Bspdth Vildth Kntdth Pedth Skedth Posact Bgact
    Dmact Bspact Bspwlk Vilact Noway Barexp Punch Hoof Metal Chgun Tink Bdopn Bdcls Itmbk Flame Flamst Getpow
    Bospit Boscub Bossit Bospn Bosdth Manatk Mandth Sssit Ssdth Keenpn Keendt Skeact Skesit Skeatk Radio
}

impl Effect {
    /// When all channels are busy, a sound displaces one whose number here is no lower.
    pub const fn rank(self) -> u8 {
        #[rustfmt::skip]
        const RANKS: [u8; Effect::COUNT] = [
            64, 64, 64, 64, 64, 64, 64, 64, 64, 64, 118, 64, 64, 64, 70, 70, 70, 100, 100, 100, 100, 119, 78,
            78, 96, 96, 96, 96, 96, 96, 78, 78, 78, 96, 32, 98, 98, 98, 98, 98, 98, 98, 94, 92, 90, 90, 90,
            90, 90, 90, 70, 70, 70, 70, 70, 70, 32, 32, 70, 70, 70, 70, 70, 70, 70, 70, 32, 32, 32, 32, 32,
            32, 32, 32, 120, 120, 120, 100, 100, 100, 78, 60, 64, 70, 70, 64, 60, 100, 100, 100, 32, 32, 60,
            70, 70, 70, 70, 70, 70, 70, 70, 70, 70, 70, 70, 70, 70, 60,
        ];
        RANKS[self as usize]
    }
}
