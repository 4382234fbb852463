#[rustfmt::skip]
pub const TEXTS: &[(&str, &str)] = &[
    ("GOTARMOR", "Green armor."), ("GOTMEGA", "Blue armor!"), ("GOTARMBONUS", "Armor +1."),
    ("GOTHTHBONUS", "Health +1."), ("GOTSTIM", "A stimpack."), ("GOTMEDIKIT", "A medikit."),
    ("GOTSUPER", "A soulsphere!"), ("GOTMSPHERE", "A megasphere!"),
    ("GOTBLUECARD", "You have the blue card."), ("GOTBLUESKUL", "You have the blue skull."),
    ("GOTYELWCARD", "You have the yellow card."), ("GOTYELWSKUL", "You have the yellow skull."),
    ("GOTREDCARD", "You have the red card."), ("GOTREDSKULL", "You have the red skull."),
    ("GOTINVUL", "Nothing can hurt you!"), ("GOTBERSERK", "Use your fists!"),
    ("GOTINVIS", "You are hard to see."), ("GOTSUIT", "A suit against the slime."),
    ("GOTMAP", "A map of the whole level."), ("GOTVISOR", "You can see in the dark."),
    ("GOTCLIP", "Some bullets."), ("GOTCLIPBOX", "A boxful of bullets."),
    ("GOTSHELLS", "Some shells."), ("GOTSHELLBOX", "A boxful of shells."),
    ("GOTROCKET", "One rocket."), ("GOTROCKBOX", "A crate of rockets."),
    ("GOTCELL", "A small cell."), ("GOTCELLBOX", "A large cell."),
    ("GOTBACKPACK", "A backpack: room for twice the ammo!"),
    ("GOTCHAINSAW", "The chainsaw is yours!"), ("GOTSHOTGUN", "The shotgun is yours!"),
    ("GOTSHOTGUN2", "The super shotgun is yours!"), ("GOTCHAINGUN", "The chaingun is yours!"),
    ("GOTLAUNCHER", "The rocket launcher is yours!"), ("GOTPLASMA", "The plasma gun is yours!"),
    ("GOTBFG9000", "The BFG is yours. Stand back!"),
    ("PD_BLUEK", "Locked. Find the blue key."), ("PD_BLUEO", "This works only with the blue key."),
    ("PD_YELLOWK", "Locked. Find the yellow key."), ("PD_YELLOWO", "This works only with the yellow key."),
    ("PD_REDK", "Locked. Find the red key."), ("PD_REDO", "This works only with the red key."),

    ("GGSAVED", "Saved."), ("MSGON", "Messages are shown."), ("MSGOFF", "Messages are hidden."),
    ("EMPTYSTRING", "Free"),
    ("QUITMSG", "Leave the game?"), ("ENDGAME", "Give up this game?"),
    ("NIGHTMARE", "The monsters are fast here,\nand they do not stay dead.\nStart anyway?"),
    ("SWSTRING", "The shareware game has\nonly the first episode."),
    ("SAVEDEAD", "You can save only while\nyou are alive in a level."),
    ("QSAVESPOT", "There is no quick save yet."), ("QUICKLOAD", "Go back to the quick save?"),
    ("OVERWRITE", "Replace this saved game?"), ("NOSAVES", "There is no saved game\nfor these WADs yet."),

    ("NOTLINKED", "A linked game has no saves."),
    ("LINKCARRY", "The others play on through this board,\nso leave it switched on."),
    ("LINKQUIT", "The others play on through this\nboard, and lose their game without it.\nQuit anyway?"),
    ("LINKHELP", "Wire each board's PD6 to the next\none's PD7, in a ring, join their grounds,\nand open this page on all of them."),

    ("AMSTR_FOLLOWON", "The map follows you."), ("AMSTR_FOLLOWOFF", "The map stays put."),
    ("AMSTR_GRIDON", "Grid shown."), ("AMSTR_GRIDOFF", "Grid hidden."),
    ("AMSTR_MARKEDSPOT", "Mark"), ("AMSTR_MARKSCLEARED", "The marks are gone."),

    ("STSTR_DQDON", "You cannot die."), ("STSTR_DQDOFF", "You are mortal again."),
    ("STSTR_FAADDED", "Every weapon, fully loaded."), ("STSTR_KFAADDED", "Every weapon and every key."),
    ("STSTR_NCON", "Walls let you through."), ("STSTR_NCOFF", "Walls are solid again."),
    ("STSTR_BEHOLD", "Now one of V, S, I, R, A and L."), ("STSTR_BEHOLDX", "Power switched."),
    ("STSTR_MUS", "Another tune."), ("STSTR_NOMUS", "There is no such tune."),
    ("STSTR_CHOPPERS", "Have a chainsaw."), ("STSTR_CLEV", "Off you go."),

    ("CC_ZOMBIE", "Zombieman"), ("CC_SHOTGUN", "Shotgun guy"), ("CC_HEAVY", "Chaingunner"), ("CC_IMP", "Imp"),
    ("CC_DEMON", "Demon"), ("CC_LOST", "Lost soul"), ("CC_CACO", "Cacodemon"), ("CC_HELL", "Hell knight"),
    ("CC_BARON", "Baron"), ("CC_ARACH", "Arachnotron"), ("CC_PAIN", "Pain elemental"), ("CC_REVEN", "Revenant"),
    ("CC_MANCU", "Mancubus"), ("CC_ARCH", "Arch-vile"), ("CC_SPIDER", "Spider mastermind"),
    ("CC_CYBER", "Cyberdemon"), ("CC_HERO", "You"),

    ("BGFLATE1", "FLOOR4_8"), ("BGFLATE2", "SFLR6_1"), ("BGFLATE3", "MFLR8_4"), ("BGFLATE4", "MFLR8_3"),
    ("BGFLAT06", "SLIME16"), ("BGFLAT11", "RROCK14"), ("BGFLAT20", "RROCK07"), ("BGFLAT30", "RROCK17"),
    ("BGFLAT15", "RROCK13"), ("BGFLAT31", "RROCK19"), ("BGCASTCALL", "BOSSBACK"),

    ("E1TEXT", "The two barons are down, and the base is\nquiet. You step onto the last platform\n\
        and expect a way home.\n\nWhat you get is darkness, and teeth.\n\n\
        When you wake, the sky is wrong. This is\nthe other moon, the one that vanished.\n\
        Whatever took it is still here."),
    ("E2TEXT", "The giant falls, and the tower stops\nshaking. You walk to the rim of the moon\n\
        and look over.\n\nThere are no stars down there, only a\nred land that goes on for ever.\n\n\
        You check your gun and start to climb."),
    ("E3TEXT", "The mind behind it all lies in pieces\namong its own legs. Nothing else dares\n\
        to stand in your way.\n\nA gate opens on green grass and a blue\nsky. It smells like home.\n\n\
        It also smells of smoke."),
    ("E4TEXT", "You have hunted down all that came\nthrough with you, and paid them back\n\
        for what they did.\n\nBut the radio is full of screaming, from\nevery city at once.\n\n\
        It was only the advance party."),
    ("C1TEXT", "You are inside the spaceport. The last\npeople on Earth wait in their ships,\n\
        and a wall of fire keeps them down.\n\nSomewhere ahead is the switch.\nEverything here is guarding it."),
    ("C2TEXT", "The ships are away. You sit down among\nthe ruins, the last one left.\n\n\
        Then the radio crackles. They have\ntraced the invasion to its source, in\n\
        the middle of your own town.\n\nYou get up again."),
    ("C3TEXT", "Here is the hole that they crawl out of.\nThere is no lever, and nothing to\n\
        blow up.\n\nIf it can be shut at all, it must be\nfrom the other side."),
    ("C4TEXT", "The great face caves in, and its dying\ntears up the land for miles around.\n\n\
        Nothing more will come through.\n\nIt is a long walk home, and there is\na world to rebuild."),
    ("C5TEXT", "You have found a door that is on no\nmap. The stonework looks familiar,\n\
        and so do the uniforms."),
    ("C6TEXT", "A secret within a secret.\nFew have come this far, and the\nwelcome will not be warm."),
    ("T1TEXT", "The labs are behind you. The gate that\nthey built here was meant to be safe.\n\n\
        The trail of wreckage leads on, deeper\ninto the base."),
    ("T2TEXT", "The station is lost, and its crew with\nit. What has moved in is changing the\n\
        very walls.\n\nYou keep going, since nobody else can."),
    ("T3TEXT", "The last steel door opens on bare rock\nand a hot wind.\n\nThis is where they come from."),
    ("T4TEXT", "Their master is dead, and the moon is\nsilent.\n\nYour comrades are avenged.\nIt will have to do."),
    ("T5TEXT", "This way is on none of the plans.\nSomething very old lies beyond it."),
    ("T6TEXT", "The tomb had a back door.\nYou hear waves, and hooves."),
    ("P1TEXT", "One guardian is down, but the machine\nthat shuts the gates is further in.\n\n\
        They know now that you are coming."),
    ("P2TEXT", "You are out of the maze, and the\nchanting has stopped.\n\nThe prototype cannot be far."),
    ("P3TEXT", "The machine is safe, and all the gates\nare shut but one.\n\nThat one has a keeper. You go in."),
    ("P4TEXT", "The keeper is dead, and the last gate\nfolds up behind you.\n\nLet them try that again."),
    ("P5TEXT", "You have found the hard way.\nMind the giants."),
    ("P6TEXT", "And this is the harder way.\nThey have all come to meet you."),
];
