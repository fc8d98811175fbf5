//! The form that a type has in the line protocol.

/// Gives each type its wire form, and in tests its TypeScript declaration.
macro_rules! wire {
    ($($item:item)*) => {$(
        #[derive(Clone, Debug, serde::Serialize, serde::Deserialize)]
        #[cfg_attr(test, derive(ts_rs::TS))]
        #[serde(rename_all = "camelCase")]
        $item
    )*};
}
pub(crate) use wire;
