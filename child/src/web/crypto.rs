//! Randomness from the operating system.

use rquickjs::{Ctx, Exception, Result, TypedArray};

fn fill(ctx: &Ctx<'_>, bytes: &mut [u8]) -> Result<()> {
    getrandom::fill(bytes).map_err(|error| Exception::throw_message(ctx, &format!("No random numbers: {error}")))
}

pub fn random_bytes(ctx: Ctx<'_>, length: usize) -> Result<TypedArray<'_, u8>> {
    let mut bytes = vec![0; length];
    fill(&ctx, &mut bytes)?;
    TypedArray::new_copy(ctx, bytes)
}

pub fn random_uuid(ctx: Ctx<'_>) -> Result<String> {
    let mut bytes = [0; 16];
    fill(&ctx, &mut bytes)?;
    Ok(uuid::Builder::from_random_bytes(bytes).into_uuid().to_string())
}
