//! What happens on entering a state. Each action has the name that BEX patches know it by.

super::enumeration! {
    WeaponAction:
    FlashOff="Light0" FlashDim="Light1" FlashBright="Light2" Ready="WeaponReady" Lower="Lower" Raise="Raise"
    Punch="Punch" Refire="ReFire" FirePistol="FirePistol" FireShotgun="FireShotgun"
    FireSuperShotgun="FireShotgun2" CheckAmmo="CheckReload" OpenBreech="OpenShotgun2"
    LoadBreech="LoadShotgun2" CloseBreech="CloseShotgun2" FireChaingun="FireCGun" MuzzleFlash="GunFlash"
    FireRocket="FireMissile" Saw="Saw" FirePlasma="FirePlasma" ChargeBfg="BFGsound" FireBfg="FireBFG"
}

super::enumeration! {
    ThingAction:
    BfgSpray="BFGSpray" Explode="Explode" CryOut="Pain" PlayerScream="PlayerScream" Collapse="Fall"
    Splatter="XScream" Look="Look" Chase="Chase" Face="FaceTarget" ShootRifle="PosAttack" Scream="Scream"
    ShootShotgun="SPosAttack" ChaseOrRevive="VileChase" VileChant="VileStart" VileIgnite="VileTarget"
    VileBlast="VileAttack" FlameStart="StartFire" FlameFollow="Fire" FlameCrackle="FireCrackle" Home="Tracer"
    RevenantSwing="SkelWhoosh" RevenantPunch="SkelFist" RevenantLaunch="SkelMissile" MancubusAim="FatRaise"
    MancubusLeft="FatAttack1" MancubusRight="FatAttack2" MancubusBoth="FatAttack3" BossDeath="BossDeath"
    ShootChaingun="CPosAttack" GunnerRefire="CPosRefire" ImpAttack="TroopAttack" DemonBite="SargAttack"
    CacodemonAttack="HeadAttack" BaronAttack="BruisAttack" Charge="SkullAttack" MetalStep="Metal"
    SpiderRefire="SpidRefire" ArachnotronStep="BabyMetal" ShootPlasma="BspiAttack" HoofStep="Hoof"
    ShootRocket="CyberAttack" SpitSoul="PainAttack" BurstIntoSouls="PainDie" KeenDeath="KeenDie"
    BrainPain="BrainPain" BrainScream="BrainScream" BrainDeath="BrainDie" BrainAwake="BrainAwake"
    SpitCube="BrainSpit" CubeHum="SpawnSound" CubeFly="SpawnFly" BrainExplode="BrainExplode"
}

/// An action does nothing in a state of the other sort, which only a patch can bring about.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    Weapon(WeaponAction),
    Thing(ThingAction),
}
