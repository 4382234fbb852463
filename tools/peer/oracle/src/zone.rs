//! Takes the place of Doom's allocator. Memory starts as zeros and is never used again, so that
//! what the C reads from freed or unset fields does not depend on its history.

use std::ffi::c_void;

#[unsafe(no_mangle)]
extern "C" fn Z_Malloc(size: i32, _tag: i32, owner: Option<&mut *mut c_void>) -> *mut c_void {
    let block = vec![0_u64; size as usize / 8 + 1].leak().as_mut_ptr().cast();
    owner.into_iter().for_each(|owner| *owner = block);
    block
}

macro_rules! do_nothing {
    ($($name:ident)*) => {$(
        #[unsafe(no_mangle)]
        extern "C" fn $name() {}
    )*};
}

do_nothing!(Z_Init Z_Free Z_FreeTags Z_CheckHeap Z_ChangeTag2 Z_ChangeUser);
