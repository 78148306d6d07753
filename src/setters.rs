/// Gives a struct a chainable setter for each field named. `=> Some` marks an `Option`.
macro_rules! setters {
    ($Type:ty { $($field:ident: $value:ty $(=> $wrap:ident)?),* $(,)? }) => {
        impl $Type {$(
            #[doc = concat!("Sets [`", stringify!($field), "`](#structfield.", stringify!($field), ").")]
            #[must_use]
            pub fn $field(mut self, $field: $value) -> Self {
                self.$field = $($wrap)?($field);
                self
            }
        )*}
    };
}
