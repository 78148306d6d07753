//! Functions from a library that is loaded at run time.

/// Declares a struct of function pointers, with a `load` that looks each one up by its name.
macro_rules! foreign {
    ($Api:ident { $(fn $name:ident($($argument:ty),*) $(-> $result:ty)?;)* }) => {
        #[allow(non_snake_case)]
        struct $Api {
            $($name: unsafe extern "C" fn($($argument),*) $(-> $result)?,)*
            _library: libloading::Library,
        }

        impl $Api {
            /// # Safety
            /// The library must be one whose functions have the declared signatures.
            unsafe fn load(path: &std::ffi::OsStr) -> Result<Self, libloading::Error> {
                // SAFETY: The caller vouches for the library, which lives as long as the pointers.
                unsafe {
                    let library = libloading::Library::new(path)?;
                    Ok(Self { $($name: *library.get(stringify!($name))?,)* _library: library })
                }
            }
        }
    };
}
