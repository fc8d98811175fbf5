//! Hashes and HMACs, fed piece by piece.

use std::cell::RefCell;

use hmac::SimpleHmac;
use hmac::digest::core_api::BlockSizeUser;
use hmac::digest::{Digest, FixedOutput, KeyInit, Update};
use rquickjs::{Ctx, Exception, Function, Result, TypedArray};

type Bytes<'js> = TypedArray<'js, u8>;

trait Hasher {
    fn add(&mut self, bytes: &[u8]);
    fn digest_so_far(&self) -> Vec<u8>;
}

impl<H: Update + FixedOutput + Clone> Hasher for H {
    fn add(&mut self, bytes: &[u8]) {
        self.update(bytes);
    }

    fn digest_so_far(&self) -> Vec<u8> {
        self.clone().finalize_fixed().to_vec()
    }
}

fn start<D: Digest + Update + FixedOutput + BlockSizeUser + Clone + 'static>(
    key: Option<&[u8]>,
) -> Option<Box<dyn Hasher>> {
    Some(match key {
        Some(key) => Box::new(SimpleHmac::<D>::new_from_slice(key).ok()?),
        None => Box::new(D::new()),
    })
}

fn with_bytes<T>(bytes: &Bytes<'_>, read: impl FnOnce(&[u8]) -> T) -> Result<T> {
    // SAFETY: `read` only hashes, so no JavaScript runs that could detach the buffer.
    unsafe { bytes.as_bytes() }
        .map(read)
        .ok_or_else(|| Exception::throw_type(bytes.ctx(), "The ArrayBuffer is detached"))
}

/// A function that takes in the bytes it is given, and gives the digest when given none. `None` for an unknown name.
pub fn hasher<'js>(ctx: Ctx<'js>, name: String, key: Option<Bytes<'js>>) -> Result<Option<Function<'js>>> {
    let start = match name.as_str() {
        "md5" => start::<md5::Md5>,
        "sha1" => start::<sha1::Sha1>,
        "sha224" => start::<sha2::Sha224>,
        "sha256" => start::<sha2::Sha256>,
        "sha384" => start::<sha2::Sha384>,
        "sha512" => start::<sha2::Sha512>,
        _ => return Ok(None),
    };
    let started = key.map_or_else(|| Ok(start(None)), |key| with_bytes(&key, |key| start(Some(key))))?;
    let Some(hasher) = started.map(RefCell::new) else { return Ok(None) };
    let step = move |ctx: Ctx<'js>, bytes: Option<Bytes<'js>>| match bytes {
        Some(bytes) => with_bytes(&bytes, |bytes| hasher.borrow_mut().add(bytes)).map(|()| None),
        None => Bytes::new_copy(ctx, hasher.borrow().digest_so_far()).map(Some),
    };
    Function::new(ctx, step).map(Some)
}
