//! The host's speaker, through ALSA. The library is loaded at run time, so building needs no sound headers.

use std::ffi::{c_char, c_int, c_long, c_uint, c_ulong, c_void};
use std::sync::mpsc;

use anyhow::{Context, Result, ensure};
use f101_model::SOUND_HZ;
use libloading::Library;

const PLAYBACK: c_int = 0;
const SIGNED_16_LITTLE_ENDIAN: c_int = 2;
const INTERLEAVED: c_int = 3;
const LATENCY_MICROSECONDS: c_uint = 60_000;
/// Sound past this many slices is dropped, so that it cannot fall ever further behind the picture.
const QUEUED_SLICES: usize = 8;

type Pcm = *mut c_void;
type Open = unsafe extern "C" fn(*mut Pcm, *const c_char, c_int, c_int) -> c_int;
type Configure = unsafe extern "C" fn(Pcm, c_int, c_int, c_uint, c_uint, c_int, c_uint) -> c_int;
type Write = unsafe extern "C" fn(Pcm, *const i16, c_ulong) -> c_long;
type Recover = unsafe extern "C" fn(Pcm, c_int, c_int) -> c_int;

struct Alsa {
    pcm: Pcm,
    channels: usize,
    write: Write,
    recover: Recover,
    _library: Library,
}

// SAFETY: a PCM handle may be used from any thread, one at a time, and this value owns it.
unsafe impl Send for Alsa {}

impl Alsa {
    fn open(channels: u32, hz: u32) -> Result<Self> {
        // SAFETY: each type is the function's signature in <alsa/pcm.h>, and the library is kept for as long
        // as its functions are. `pcm` is used only once it has been opened.
        unsafe {
            let library =
                Library::new("libasound.so.2").ok().context("it needs ALSA, which this host lacks")?;
            let open = *library.get::<Open>("snd_pcm_open")?;
            let configure = *library.get::<Configure>("snd_pcm_set_params")?;
            let (write, recover) = (*library.get("snd_pcm_writei")?, *library.get("snd_pcm_recover")?);
            let mut pcm = std::ptr::null_mut();
            let ready = open(&mut pcm, c"default".as_ptr(), PLAYBACK, 0) == 0
                && configure(
                    pcm,
                    SIGNED_16_LITTLE_ENDIAN,
                    INTERLEAVED,
                    channels,
                    hz,
                    1,
                    LATENCY_MICROSECONDS,
                ) == 0;
            ensure!(ready, "ALSA has no default device that can play");
            Ok(Self { pcm, channels: channels as usize, write, recover, _library: library })
        }
    }

    fn play(&self, samples: &[i16]) {
        // SAFETY: the handle is open for 16-bit frames of so many channels, and the slice holds as many as are named.
        unsafe {
            let write =
                || (self.write)(self.pcm, samples.as_ptr(), (samples.len() / self.channels) as c_ulong);
            let status = write();
            if status < 0 && (self.recover)(self.pcm, status as c_int, 1) == 0 {
                write();
            }
        }
    }
}

pub struct Speaker(mpsc::SyncSender<Vec<i16>>);

impl Speaker {
    pub fn open() -> Result<Self> {
        Self::open_for(1, SOUND_HZ)
    }

    /// The channels take turns in the samples.
    pub fn open_for(channels: u32, hz: u32) -> Result<Self> {
        let alsa = Alsa::open(channels, hz)?;
        let (sender, slices) = mpsc::sync_channel::<Vec<i16>>(QUEUED_SLICES);
        std::thread::spawn(move || slices.iter().for_each(|samples| alsa.play(&samples)));
        Ok(Self(sender))
    }

    pub fn play(&self, samples: Vec<i16>) {
        self.0.try_send(samples).ok();
    }
}
