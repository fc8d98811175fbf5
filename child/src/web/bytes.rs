//! UTF-8 and searching, for `TextEncoder`, `TextDecoder` and `Buffer`.

use memchr::memmem;
use rquickjs::{Ctx, Exception, Result, String as JsString, TypedArray};

type Bytes<'js> = TypedArray<'js, u8>;

/// # Safety
///
/// No JavaScript may run while the slice is alive: it could detach or resize the buffer.
unsafe fn contents<'a>(bytes: &'a Bytes<'_>) -> Result<&'a [u8]> {
    // SAFETY: the caller's promise is the one that `as_bytes` asks for.
    unsafe { bytes.as_bytes() }.ok_or_else(|| Exception::throw_type(bytes.ctx(), "The ArrayBuffer is detached"))
}

/// The array is a copy, so that it counts against the script's heap.
pub fn encode_utf8<'js>(ctx: Ctx<'js>, text: JsString<'js>) -> Result<Bytes<'js>> {
    Bytes::new_copy(ctx, text.to_cstring()?.as_bytes())
}

/// `None` if the bytes are malformed and that is `fatal`.
pub fn decode_utf8<'js>(ctx: Ctx<'js>, bytes: Bytes<'js>, fatal: bool) -> Result<Option<JsString<'js>>> {
    // SAFETY: making a string runs no JavaScript.
    let bytes = unsafe { contents(&bytes) }?;
    let text = match str::from_utf8(bytes) {
        Ok(text) => text.into(),
        Err(_) if fatal => return Ok(None),
        Err(_) => String::from_utf8_lossy(bytes),
    };
    JsString::from_str(ctx, &text).map(Some)
}

/// How many bytes at the end start a character that more bytes could finish.
pub fn unfinished_utf8(bytes: Bytes<'_>) -> Result<usize> {
    // SAFETY: only Rust runs below.
    let bytes = unsafe { contents(&bytes) }?;
    let is_unfinished = |tail| str::from_utf8(tail).is_err_and(|error| error.error_len().is_none());
    Ok((1..=bytes.len().min(3)).find(|length| is_unfinished(&bytes[bytes.len() - length..])).unwrap_or(0))
}

pub fn find<'js>(haystack: Bytes<'js>, needle: Bytes<'js>, last: bool) -> Result<Option<usize>> {
    // SAFETY: only Rust runs below.
    let (haystack, needle) = unsafe { (contents(&haystack)?, contents(&needle)?) };
    Ok(if last { memmem::rfind(haystack, needle) } else { memmem::find(haystack, needle) })
}

pub fn compare<'js>(left: Bytes<'js>, right: Bytes<'js>) -> Result<i32> {
    // SAFETY: comparing runs no JavaScript.
    Ok(unsafe { contents(&left)?.cmp(contents(&right)?) } as i32)
}
