//! Loads the precompiled modules of `js/`, for the engine alone.

use std::cell::Cell;
use std::rc::Rc;

use rquickjs::loader::{ImportAttributes, Loader, Resolver};
use rquickjs::{Ctx, Error, Module, Object, Result};

use super::module_name::module_name;
use super::value::OrThrow;
use crate::failure::Kind;
use crate::text::quoted;

const BYTECODE: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/modules.rs"));

#[derive(Clone, Default)]
pub struct Modules {
    /// At any other time, an import is a script's.
    is_loading: Rc<Cell<bool>>,
}

impl Modules {
    /// Gives a module's exports at once, which `import()` cannot.
    pub fn exports<'js>(&self, ctx: &Ctx<'js>, name: &str) -> Result<Object<'js>> {
        let was_loading = self.is_loading.replace(true);
        let source = format!("export * as exports from {}", quoted(name));
        let evaluated = Module::declare(ctx.clone(), "load", source).and_then(Module::eval);
        self.is_loading.set(was_loading);
        let (module, finished) = evaluated?;
        finished.result::<()>().transpose()?;
        module.get("exports")
    }
}

impl Resolver for Modules {
    fn resolve<'js>(
        &mut self,
        ctx: &Ctx<'js>,
        importer: &str,
        name: &str,
        _: Option<ImportAttributes<'js>>,
    ) -> Result<String> {
        if self.is_loading.get() {
            Ok(module_name(importer, name))
        } else {
            Err(Kind::Import(format!("'{name}'"))).or_throw(ctx)
        }
    }
}

impl Loader for Modules {
    fn load<'js>(&mut self, ctx: &Ctx<'js>, name: &str, _: Option<ImportAttributes<'js>>) -> Result<Module<'js>> {
        let (_, bytecode) =
            BYTECODE.iter().find(|(known, _)| *known == name).ok_or_else(|| Error::new_loading(name))?;
        // SAFETY: build.rs wrote these bytes with this same QuickJS.
        unsafe { Module::load(ctx.clone(), bytecode) }
    }
}
