//! Every kind of thing, in the order by which demos, saves and DeHackEd patches number them.
//!
//! An entry is a name, the number in a map's THINGS lump, the first state, the flags, and the
//! properties that differ from those of [`KindInfo::PLAIN`](super::KindInfo::PLAIN).

super::kind::kinds! {
    Player -1 PLAYER [SOLID SHOOTABLE DROPS_OFF PICKS_UP NOT_IN_DEATHMATCH] health 100, run PLAYER_RUN,
        reaction_time 0, pain PLAYER_PAIN, pain_chance 255, pain_sound (Plpain), attack PLAYER_ATTACK,
        death PLAYER_DEATH, gibbed PLAYER_GIBBED, death_sound (Pldeth), radius 16, height 56;
    Zombieman 3004 ZOMBIEMAN [MONSTER] health 20, run ZOMBIEMAN_RUN, sight_sound (Posit1),
        attack_sound (Pistol), pain ZOMBIEMAN_PAIN, pain_chance 200, pain_sound (Popain),
        attack ZOMBIEMAN_ATTACK, death ZOMBIEMAN_DEATH, gibbed ZOMBIEMAN_GIBBED, death_sound (Podth1),
        speed 8, height 56, roam_sound (Posact), rise ZOMBIEMAN_RISE;
    ShotgunGuy 9 SHOTGUN_GUY [MONSTER] health 30, run SHOTGUN_GUY_RUN, sight_sound (Posit2),
        pain SHOTGUN_GUY_PAIN, pain_chance 170, pain_sound (Popain), attack SHOTGUN_GUY_ATTACK,
        death SHOTGUN_GUY_DEATH, gibbed SHOTGUN_GUY_GIBBED, death_sound (Podth2), speed 8, height 56,
        roam_sound (Posact), rise SHOTGUN_GUY_RISE;
    ArchVile 64 ARCH_VILE [MONSTER] health 700, run ARCH_VILE_RUN, sight_sound (Vilsit), pain ARCH_VILE_PAIN,
        pain_chance 10, pain_sound (Vipain), attack ARCH_VILE_ATTACK, death ARCH_VILE_DEATH,
        death_sound (Vildth), speed 15, height 56, mass 500, roam_sound (Vilact);
    VileFlame -1 VILE_FLAME [INTANGIBLE WEIGHTLESS];
    Revenant 66 REVENANT [MONSTER] health 300, run REVENANT_RUN, sight_sound (Skesit), pain REVENANT_PAIN,
        pain_chance 100, pain_sound (Popain), melee REVENANT_MELEE, attack REVENANT_ATTACK,
        death REVENANT_DEATH, death_sound (Skedth), speed 10, height 56, mass 500, roam_sound (Skeact),
        rise REVENANT_RISE;
    RevenantMissile -1 REVENANT_MISSILE [PROJECTILE] sight_sound (Skeatk), death REVENANT_MISSILE_DEATH,
        death_sound (Barexp), velocity 10, radius 11, height 8, damage 10;
    Smoke -1 SMOKE [INTANGIBLE WEIGHTLESS];
    Mancubus 67 MANCUBUS [MONSTER] health 600, run MANCUBUS_RUN, sight_sound (Mansit), pain MANCUBUS_PAIN,
        pain_chance 80, pain_sound (Mnpain), attack MANCUBUS_ATTACK, death MANCUBUS_DEATH,
        death_sound (Mandth), speed 8, radius 48, height 64, mass 1000, roam_sound (Posact),
        rise MANCUBUS_RISE;
    MancubusShot -1 MANCUBUS_SHOT [PROJECTILE] sight_sound (Firsht), death MANCUBUS_SHOT_DEATH,
        death_sound (Firxpl), velocity 20, radius 6, height 8, damage 8;
    Chaingunner 65 CHAINGUNNER [MONSTER] health 70, run CHAINGUNNER_RUN, sight_sound (Posit2),
        pain CHAINGUNNER_PAIN, pain_chance 170, pain_sound (Popain), attack CHAINGUNNER_ATTACK,
        death CHAINGUNNER_DEATH, gibbed CHAINGUNNER_GIBBED, death_sound (Podth2), speed 8, height 56,
        roam_sound (Posact), rise CHAINGUNNER_RISE;
    Imp 3001 IMP [MONSTER] health 60, run IMP_RUN, sight_sound (Bgsit1), pain IMP_PAIN, pain_chance 200,
        pain_sound (Popain), melee IMP_ATTACK, attack IMP_ATTACK, death IMP_DEATH, gibbed IMP_GIBBED,
        death_sound (Bgdth1), speed 8, height 56, roam_sound (Bgact), rise IMP_RISE;
    Demon 3002 DEMON [MONSTER] health 150, run DEMON_RUN, sight_sound (Sgtsit), attack_sound (Sgtatk),
        pain DEMON_PAIN, pain_chance 180, pain_sound (Dmpain), melee DEMON_MELEE, death DEMON_DEATH,
        death_sound (Sgtdth), speed 10, radius 30, height 56, mass 400, roam_sound (Dmact), rise DEMON_RISE;
    Spectre 58 DEMON [MONSTER SHADOW] health 150, run DEMON_RUN, sight_sound (Sgtsit), attack_sound (Sgtatk),
        pain DEMON_PAIN, pain_chance 180, pain_sound (Dmpain), melee DEMON_MELEE, death DEMON_DEATH,
        death_sound (Sgtdth), speed 10, radius 30, height 56, mass 400, roam_sound (Dmact), rise DEMON_RISE;
    Cacodemon 3005 CACODEMON [MONSTER FLIES WEIGHTLESS] health 400, run CACODEMON_RUN, sight_sound (Cacsit),
        pain CACODEMON_PAIN, pain_chance 128, pain_sound (Dmpain), attack CACODEMON_ATTACK,
        death CACODEMON_DEATH, death_sound (Cacdth), speed 8, radius 31, height 56, mass 400,
        roam_sound (Dmact), rise CACODEMON_RISE;
    Baron 3003 BARON [MONSTER] run BARON_RUN, sight_sound (Brssit), pain BARON_PAIN, pain_chance 50,
        pain_sound (Dmpain), melee BARON_ATTACK, attack BARON_ATTACK, death BARON_DEATH, death_sound (Brsdth),
        speed 8, radius 24, height 64, mass 1000, roam_sound (Dmact), rise BARON_RISE;
    BaronBall -1 BARON_BALL [PROJECTILE] sight_sound (Firsht), death BARON_BALL_DEATH, death_sound (Firxpl),
        velocity 15, radius 6, height 8, damage 8;
    HellKnight 69 HELL_KNIGHT [MONSTER] health 500, run HELL_KNIGHT_RUN, sight_sound (Kntsit),
        pain HELL_KNIGHT_PAIN, pain_chance 50, pain_sound (Dmpain), melee HELL_KNIGHT_ATTACK,
        attack HELL_KNIGHT_ATTACK, death HELL_KNIGHT_DEATH, death_sound (Kntdth), speed 8, radius 24,
        height 64, mass 1000, roam_sound (Dmact), rise HELL_KNIGHT_RISE;
    LostSoul 3006 LOST_SOUL [SOLID SHOOTABLE FLIES WEIGHTLESS] health 100, run LOST_SOUL_RUN,
        attack_sound (Sklatk), pain LOST_SOUL_PAIN, pain_chance 256, pain_sound (Dmpain),
        attack LOST_SOUL_ATTACK, death LOST_SOUL_DEATH, death_sound (Firxpl), speed 8, radius 16, height 56,
        mass 50, damage 3, roam_sound (Dmact);
    SpiderMastermind 7 SPIDER_MASTERMIND [MONSTER] health 3000, run SPIDER_MASTERMIND_RUN,
        sight_sound (Spisit), attack_sound (Shotgn), pain SPIDER_MASTERMIND_PAIN, pain_chance 40,
        pain_sound (Dmpain), attack SPIDER_MASTERMIND_ATTACK, death SPIDER_MASTERMIND_DEATH,
        death_sound (Spidth), speed 12, radius 128, height 100, mass 1000, roam_sound (Dmact);
    Arachnotron 68 ARACHNOTRON [MONSTER] health 500, run ARACHNOTRON_RUN, sight_sound (Bspsit),
        pain ARACHNOTRON_PAIN, pain_chance 128, pain_sound (Dmpain), attack ARACHNOTRON_ATTACK,
        death ARACHNOTRON_DEATH, death_sound (Bspdth), speed 12, radius 64, height 64, mass 600,
        roam_sound (Bspact), rise ARACHNOTRON_RISE;
    Cyberdemon 16 CYBERDEMON [MONSTER] health 4000, run CYBERDEMON_RUN, sight_sound (Cybsit),
        pain CYBERDEMON_PAIN, pain_chance 20, pain_sound (Dmpain), attack CYBERDEMON_ATTACK,
        death CYBERDEMON_DEATH, death_sound (Cybdth), speed 16, radius 40, height 110, mass 1000,
        roam_sound (Dmact);
    PainElemental 71 PAIN_ELEMENTAL [MONSTER FLIES WEIGHTLESS] health 400, run PAIN_ELEMENTAL_RUN,
        sight_sound (Pesit), pain PAIN_ELEMENTAL_PAIN, pain_chance 128, pain_sound (Pepain),
        attack PAIN_ELEMENTAL_ATTACK, death PAIN_ELEMENTAL_DEATH, death_sound (Pedth), speed 8, radius 31,
        height 56, mass 400, roam_sound (Dmact), rise PAIN_ELEMENTAL_RISE;
    SsGuard 84 SS_GUARD [MONSTER] health 50, run SS_GUARD_RUN, sight_sound (Sssit), pain SS_GUARD_PAIN,
        pain_chance 170, pain_sound (Popain), attack SS_GUARD_ATTACK, death SS_GUARD_DEATH,
        gibbed SS_GUARD_GIBBED, death_sound (Ssdth), speed 8, height 56, roam_sound (Posact),
        rise SS_GUARD_RISE;
    Keen 72 KEEN [MONSTER HANGS WEIGHTLESS] health 100, pain KEEN_PAIN, pain_chance 256, pain_sound (Keenpn),
        death KEEN_DEATH, death_sound (Keendt), radius 16, height 72, mass 10000000;
    Brain 88 BRAIN [SOLID SHOOTABLE] health 250, pain BRAIN_PAIN, pain_chance 255, pain_sound (Bospn),
        death BRAIN_DEATH, death_sound (Bosdth), radius 16, mass 10000000;
    CubeSpitter 89 CUBE_SPITTER [INTANGIBLE UNSEEN] run CUBE_SPITTER_RUN, height 32;
    CubeTarget 87 NULL [INTANGIBLE UNSEEN] height 32;
    Cube -1 CUBE [PROJECTILE NO_CLIP] sight_sound (Bospit), death_sound (Firxpl), velocity 10, radius 6,
        height 32, damage 3;
    CubeFire -1 CUBE_FIRE [INTANGIBLE WEIGHTLESS];
    Barrel 2035 BARREL [SOLID SHOOTABLE BLOODLESS] health 20, death BARREL_DEATH, death_sound (Barexp),
        radius 10, height 42;
    ImpBall -1 IMP_BALL [PROJECTILE] sight_sound (Firsht), death IMP_BALL_DEATH, death_sound (Firxpl),
        velocity 10, radius 6, height 8, damage 3;
    CacodemonBall -1 CACODEMON_BALL [PROJECTILE] sight_sound (Firsht), death CACODEMON_BALL_DEATH,
        death_sound (Firxpl), velocity 10, radius 6, height 8, damage 5;
    Rocket -1 ROCKET [PROJECTILE] sight_sound (Rlaunc), death ROCKET_DEATH, death_sound (Barexp), velocity 20,
        radius 11, height 8, damage 20;
    PlasmaBall -1 PLASMA_BALL [PROJECTILE] sight_sound (Plasma), death PLASMA_BALL_DEATH,
        death_sound (Firxpl), velocity 25, radius 13, height 8, damage 5;
    BfgBall -1 BFG_BALL [PROJECTILE] death BFG_BALL_DEATH, death_sound (Rxplod), velocity 25, radius 13,
        height 8, damage 100;
    ArachnotronShot -1 ARACHNOTRON_SHOT [PROJECTILE] sight_sound (Plasma), death ARACHNOTRON_SHOT_DEATH,
        death_sound (Firxpl), velocity 25, radius 13, height 8, damage 5;
    Puff -1 PUFF [INTANGIBLE WEIGHTLESS];
    Blood -1 BLOOD [INTANGIBLE];
    TeleportFog -1 TELEPORT_FOG [INTANGIBLE WEIGHTLESS];
    ItemFog -1 ITEM_FOG [INTANGIBLE WEIGHTLESS];
    TeleportExit 14 NULL [INTANGIBLE UNSEEN];
    BfgHit -1 BFG_HIT [INTANGIBLE WEIGHTLESS];
    GreenArmor 2018 GREEN_ARMOR [ITEM];
    BlueArmor 2019 BLUE_ARMOR [ITEM];
    HealthBonus 2014 HEALTH_BONUS [ITEM COUNTS_AS_ITEM];
    ArmorBonus 2015 ARMOR_BONUS [ITEM COUNTS_AS_ITEM];
    BlueCard 5 BLUE_CARD [ITEM NOT_IN_DEATHMATCH];
    RedCard 13 RED_CARD [ITEM NOT_IN_DEATHMATCH];
    YellowCard 6 YELLOW_CARD [ITEM NOT_IN_DEATHMATCH];
    YellowSkull 39 YELLOW_SKULL [ITEM NOT_IN_DEATHMATCH];
    RedSkull 38 RED_SKULL [ITEM NOT_IN_DEATHMATCH];
    BlueSkull 40 BLUE_SKULL [ITEM NOT_IN_DEATHMATCH];
    Stimpack 2011 STIMPACK [ITEM];
    Medikit 2012 MEDIKIT [ITEM];
    Soulsphere 2013 SOULSPHERE [ITEM COUNTS_AS_ITEM];
    Invulnerability 2022 INVULNERABILITY [ITEM COUNTS_AS_ITEM];
    Berserk 2023 BERSERK [ITEM COUNTS_AS_ITEM];
    Invisibility 2024 INVISIBILITY [ITEM COUNTS_AS_ITEM];
    RadiationSuit 2025 RADIATION_SUIT [ITEM];
    AreaMap 2026 AREA_MAP [ITEM COUNTS_AS_ITEM];
    Visor 2045 VISOR [ITEM COUNTS_AS_ITEM];
    Megasphere 83 MEGASPHERE [ITEM COUNTS_AS_ITEM];
    Clip 2007 CLIP [ITEM];
    BulletBox 2048 BULLET_BOX [ITEM];
    RocketAmmo 2010 ROCKET_AMMO [ITEM];
    RocketBox 2046 ROCKET_BOX [ITEM];
    Cell 2047 CELL [ITEM];
    CellPack 17 CELL_PACK [ITEM];
    Shells 2008 SHELLS [ITEM];
    ShellBox 2049 SHELL_BOX [ITEM];
    Backpack 8 BACKPACK [ITEM];
    Bfg 2006 BFG [ITEM];
    Chaingun 2002 CHAINGUN [ITEM];
    Chainsaw 2005 CHAINSAW [ITEM];
    RocketLauncher 2003 ROCKET_LAUNCHER [ITEM];
    PlasmaGun 2004 PLASMA_GUN [ITEM];
    Shotgun 2001 SHOTGUN [ITEM];
    SuperShotgun 82 SUPER_SHOTGUN [ITEM];
    TallLamp 85 TALL_LAMP [SOLID] radius 16;
    ShortLamp 86 SHORT_LAMP [SOLID] radius 16;
    FloorLamp 2028 FLOOR_LAMP [SOLID] radius 16;
    TallGreenPillar 30 TALL_GREEN_PILLAR [SOLID] radius 16;
    ShortGreenPillar 31 SHORT_GREEN_PILLAR [SOLID] radius 16;
    TallRedPillar 32 TALL_RED_PILLAR [SOLID] radius 16;
    ShortRedPillar 33 SHORT_RED_PILLAR [SOLID] radius 16;
    SkullPillar 37 SKULL_PILLAR [SOLID] radius 16;
    HeartPillar 36 HEART_PILLAR [SOLID] radius 16;
    EvilEye 41 EVIL_EYE [SOLID] radius 16;
    FloatingSkulls 42 FLOATING_SKULLS [SOLID] radius 16;
    BurntTree 43 BURNT_TREE [SOLID] radius 16;
    BlueTorch 44 BLUE_TORCH [SOLID] radius 16;
    GreenTorch 45 GREEN_TORCH [SOLID] radius 16;
    RedTorch 46 RED_TORCH [SOLID] radius 16;
    ShortBlueTorch 55 SHORT_BLUE_TORCH [SOLID] radius 16;
    ShortGreenTorch 56 SHORT_GREEN_TORCH [SOLID] radius 16;
    ShortRedTorch 57 SHORT_RED_TORCH [SOLID] radius 16;
    Stalagmite 47 STALAGMITE [SOLID] radius 16;
    TechColumn 48 TECH_COLUMN [SOLID] radius 16;
    Candle 34 CANDLE [];
    Candelabra 35 CANDELABRA [SOLID] radius 16;
    HangingTwitcher 49 HANGING_TWITCHER [SOLID HANGS WEIGHTLESS] radius 16, height 68;
    HangingArmsOut 50 HANGING_ARMS_OUT [SOLID HANGS WEIGHTLESS] radius 16, height 84;
    HangingOneLeg 51 HANGING_ONE_LEG [SOLID HANGS WEIGHTLESS] radius 16, height 84;
    HangingLegs 52 HANGING_LEGS [SOLID HANGS WEIGHTLESS] radius 16, height 68;
    HangingLeg 53 HANGING_LEG [SOLID HANGS WEIGHTLESS] radius 16, height 52;
    LooseArmsOut 59 HANGING_ARMS_OUT [HANGS WEIGHTLESS] height 84;
    LooseLegs 60 HANGING_LEGS [HANGS WEIGHTLESS] height 68;
    LooseOneLeg 61 HANGING_ONE_LEG [HANGS WEIGHTLESS] height 52;
    LooseLeg 62 HANGING_LEG [HANGS WEIGHTLESS] height 52;
    LooseTwitcher 63 HANGING_TWITCHER [HANGS WEIGHTLESS] height 68;
    DeadCacodemon 22 DEAD_CACODEMON [];
    DeadPlayer 15 DEAD_PLAYER [];
    DeadZombieman 18 DEAD_ZOMBIEMAN [];
    DeadDemon 21 DEAD_DEMON [];
    DeadLostSoul 23 DEAD_LOST_SOUL [];
    DeadImp 20 DEAD_IMP [];
    DeadShotgunGuy 19 DEAD_SHOTGUN_GUY [];
    Mess 10 MESS [];
    OtherMess 12 MESS [];
    SkullSkewer 28 SKULL_SKEWER [SOLID] radius 16;
    Gibs 24 GIBS [];
    SkullOnPole 27 SKULL_ON_POLE [SOLID] radius 16;
    SkullPile 29 SKULL_PILE [SOLID] radius 16;
    Impaled 25 IMPALED [SOLID] radius 16;
    ImpaledTwitcher 26 IMPALED_TWITCHER [SOLID] radius 16;
    BigTree 54 BIG_TREE [SOLID] radius 32;
    BurningBarrel 70 BURNING_BARREL [SOLID] radius 16;
    HangingGutted 73 HANGING_GUTTED [SOLID HANGS WEIGHTLESS] radius 16, height 88;
    HangingBrainless 74 HANGING_BRAINLESS [SOLID HANGS WEIGHTLESS] radius 16, height 88;
    TorsoLookingDown 75 TORSO_LOOKING_DOWN [SOLID HANGS WEIGHTLESS] radius 16, height 64;
    TorsoOpenSkull 76 TORSO_OPEN_SKULL [SOLID HANGS WEIGHTLESS] radius 16, height 64;
    TorsoLookingUp 77 TORSO_LOOKING_UP [SOLID HANGS WEIGHTLESS] radius 16, height 64;
    TorsoBrainless 78 TORSO_BRAINLESS [SOLID HANGS WEIGHTLESS] radius 16, height 64;
    BloodPool 79 BLOOD_POOL [INTANGIBLE];
    SmallBloodPool 80 SMALL_BLOOD_POOL [INTANGIBLE];
    BrainPool 81 BRAIN_POOL [INTANGIBLE];
}
