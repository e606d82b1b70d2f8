//! Registering a class with the engine, at module start-up.

use std::ffi::{CString, c_char};
use std::{mem, ptr};

use ext_php_rs::args::ArgInfo;
use ext_php_rs::ffi::{self, zend_class_entry, zend_type};
use ext_php_rs::flags::DataType;
use ext_php_rs::types::Zval;
use ext_php_rs::zend::FunctionEntry;

use super::engine::{interned, register_class};
use super::{Class, Method, methods, sys};

// For `private_constructor`.
methods! {
    #[private] __construct() => |_| Ok(());
}

pub struct Declaration<T: 'static> {
    class: &'static Class<T>,
    alias: Option<&'static str>,
    methods: Vec<&'static Method>,
    properties: Vec<(&'static str, &'static str, u32)>,
}

impl<T> Class<T> {
    pub fn declare(&'static self) -> Declaration<T> {
        Declaration { class: self, alias: None, methods: Vec::new(), properties: Vec::new() }
    }
}

impl<T> Declaration<T> {
    /// Adds the `METHODS` that [`methods!`] defines.
    pub fn methods(mut self, methods: &'static [Method]) -> Self {
        self.methods.extend(methods);
        self
    }

    /// Keeps the name that the class was released under, within `Preheat\`, as a second name for it.
    pub fn alias(self, released_name: &'static str) -> Self {
        Self { alias: Some(released_name), ..self }
    }

    /// For classes whose objects only the extension makes.
    pub fn private_constructor(self) -> Self {
        self.methods(METHODS)
    }

    /// Adds a private property. [`slot`](super::slot) numbers properties in the order of their declaration.
    pub fn private_slot(mut self, name: &'static str) -> Self {
        self.properties.push((name, "mixed", ffi::ZEND_ACC_PRIVATE));
        self
    }

    /// Adds a public read-only property of a built-in type, to be filled by [`set_slot`](super::set_slot).
    pub fn readonly_slot(mut self, declared_type: &'static str, name: &'static str) -> Self {
        self.properties.push((name, declared_type, ffi::ZEND_ACC_PUBLIC | sys::ZEND_ACC_READONLY));
        self
    }

    pub fn register(self) {
        let name = self.class.name();
        let entries = self.methods.iter().map(|method| function_entry(method, &name));
        let entries = entries.chain([FunctionEntry::end()]).collect::<Vec<_>>().leak();
        let flags =
            ffi::ZEND_ACC_FINAL | ffi::ZEND_ACC_NOT_SERIALIZABLE | ffi::ZEND_ACC_NO_DYNAMIC_PROPERTIES;
        // SAFETY: this runs at module start-up, on one thread, and all that the engine keeps
        // pointers to is leaked.
        unsafe {
            let class = register_class(&name, ptr::null_mut(), entries.as_ptr(), flags);
            if let Some(alias) = self.alias.map(|alias| format!("Preheat\\{alias}")) {
                sys::zend_register_class_alias_ex(alias.as_ptr().cast(), alias.len(), class, true);
            }
            for (property, declared, flags) in self.properties {
                let (property, declared) = (interned(property), parse_type(declared, &name));
                let (mut unset, comment) = (mem::zeroed::<Zval>(), ptr::null_mut());
                sys::zend_declare_typed_property(class, property, &mut unset, flags as _, comment, declared);
            }
            self.methods.iter().for_each(|method| hide_dsn(class, method));
            self.class.attach(class);
        }
    }
}

/// Keeps `$dsn`, which may hold a password, out of traces. `class` must be registered with `method`.
unsafe fn hide_dsn(class: *mut zend_class_entry, method: &Method) {
    let Some(position) = method.parameters.iter().position(|parameter| parameter.name == "dsn") else {
        return;
    };
    let (name, attribute, flags) =
        (method.name, interned("SensitiveParameter"), sys::ZEND_ATTRIBUTE_PERSISTENT);
    // SAFETY: the class has the method, and the engine numbers a function's parameters from 1.
    unsafe {
        let methods = &raw const (*class).function_table;
        let function = ffi::zend_hash_str_find_ptr_lc(methods, name.as_ptr().cast(), name.len());
        let attributes = &raw mut (*function.cast::<ffi::zend_function>()).common.attributes;
        sys::zend_add_attribute(attributes, attribute, 0, flags, position as u32 + 1, 0);
    }
}

fn function_entry(method: &Method, class: &str) -> FunctionEntry {
    let mut entry = FunctionEntry::end();
    entry.flags = match method.modifier {
        "" => ffi::ZEND_ACC_PUBLIC,
        "static" => ffi::ZEND_ACC_PUBLIC | ffi::ZEND_ACC_STATIC,
        "private" => ffi::ZEND_ACC_PRIVATE,
        other => panic!("unknown modifier {other}"),
    };
    let returns = parse_type(method.returns, class);
    let mut info = vec![ArgInfo { name: ptr::null(), type_: returns, default_value: ptr::null() }];
    let mut required = 0;
    for parameter in method.parameters {
        let (is_variadic, has_default) =
            (parameter.declared_type.starts_with("..."), !parameter.default.is_empty());
        entry.flags |= if is_variadic { ffi::ZEND_ACC_VARIADIC } else { 0 };
        required += usize::from(!is_variadic && !has_default);
        info.push(ArgInfo {
            name: leak(parameter.name.trim_start_matches("r#")),
            type_: parse_type(parameter.declared_type, class),
            default_value: if has_default { leak(&parameter.default.replace('"', "'")) } else { ptr::null() },
        });
    }
    // The first item is the return type, and has this count where a parameter has its name.
    info[0].name = ptr::without_provenance(required);
    (entry.fname, entry.handler) = (leak(method.name), Some(method.handler));
    (entry.arg_info, entry.num_args) = (info.leak().as_ptr(), method.parameters.len() as u32);
    entry
}

/// A type such as `?float`, `array|bool`, `...string` or `?HotTracker`. `self` is `own_class`.
fn parse_type(text: &str, own_class: &str) -> zend_type {
    let (is_variadic, is_nullable) = (text.starts_with("..."), text.starts_with('?'));
    let mut whole = zend_type::empty(false, is_variadic);
    for part in text.trim_start_matches(['?', '.']).split_terminator('|') {
        let kind = match part.trim() {
            "void" => DataType::Void,
            "mixed" => DataType::Mixed,
            "bool" => DataType::Bool,
            "int" => DataType::Long,
            "float" => DataType::Double,
            "string" => DataType::String,
            "array" => DataType::Array,
            "iterable" => DataType::Iterable,
            "callable" => DataType::Callable,
            "self" => DataType::object(own_class.to_owned().leak()),
            class => DataType::object(format!("Preheat\\{class}").leak()),
        };
        let part = zend_type::empty_from_type(kind, false, is_variadic, is_nullable).expect("a valid type");
        whole.type_mask |= part.type_mask;
        whole.ptr = whole.ptr.max(part.ptr);
    }
    whole
}

pub(super) fn leak(text: &str) -> *const c_char {
    CString::new(text).expect("a name has no NUL").into_raw()
}
