//! `#[derive(Row)]`. Use it through the `chnative` crate.

use proc_macro2::TokenStream;
use quote::quote;
use syn::ext::IdentExt;
use syn::{Data, DeriveInput, Error, Fields, Ident, LitStr, Result, Type, parse_macro_input, parse_quote};

/// Makes a struct a row, and a cell for a Tuple with names. Its fields are matched with columns by name.
///
/// `#[chnative(rename = "name")]` gives a field another column. `#[chnative(skip)]` gives it none: it is not
/// inserted, and is read as its `Default`.
#[proc_macro_derive(Row, attributes(chnative))]
pub fn derive_row(input: proc_macro::TokenStream) -> proc_macro::TokenStream {
    let input = parse_macro_input!(input as DeriveInput);
    let code = Struct::parse(&input).map(|row| [row.names(), row.reading(), row.writing()]);
    code.map_or_else(Error::into_compile_error, TokenStream::from_iter).into()
}

/// The lists have one entry for each field that has a column.
struct Struct<'a> {
    input: &'a DeriveInput,
    fields: Vec<&'a Ident>,
    types: Vec<&'a Type>,
    columns: Vec<String>,
    skipped: Vec<&'a Ident>,
}

impl<'a> Struct<'a> {
    fn parse(input: &'a DeriveInput) -> Result<Self> {
        let Data::Struct(syn::DataStruct { fields: fields @ Fields::Named(_), .. }) = &input.data else {
            return Err(Error::new_spanned(&input.ident, "a Row is a struct whose fields have names"));
        };
        let mut row = Self { input, fields: vec![], types: vec![], columns: vec![], skipped: vec![] };
        for field in fields {
            let ident = field.ident.as_ref().expect("the fields have names");
            let Some(column) = column_of(field, ident)? else {
                row.skipped.push(ident);
                continue;
            };
            if row.columns.contains(&column) {
                return Err(Error::new_spanned(ident, format!("another field has the column {column:?}")));
            }
            row.fields.push(ident);
            row.types.push(&field.ty);
            row.columns.push(column);
        }
        if row.fields.is_empty() {
            return Err(Error::new_spanned(&input.ident, "a Row needs a field that has a column"));
        }
        Ok(row)
    }

    fn names(&self) -> TokenStream {
        let (name, columns) = (&self.input.ident, &self.columns);
        let (parameters, arguments, bounds) = self.input.generics.split_for_impl();
        let count = columns.len();
        quote! {
            impl #parameters ::chnative::Row for #name #arguments #bounds {
                const COLUMNS: &'static [&'static str] = &[#(#columns),*];
                const FIELDS: usize = #count;
            }
        }
    }

    fn reading(&self) -> TokenStream {
        let Self { input, fields, types, columns, skipped } = self;
        let (name, (_, arguments, _)) = (&input.ident, input.generics.split_for_impl());
        let mut generics = input.generics.clone();
        generics.params.insert(0, parse_quote!('block_));
        let predicates = &mut generics.make_where_clause().predicates;
        types.iter().for_each(|field| predicates.push(parse_quote!(#field: ::chnative::FromCell<'block_>)));
        let (parameters, _, bounds) = generics.split_for_impl();
        let indexes: Vec<usize> = (0..fields.len()).collect();
        let defaults = quote!(#(#skipped: ::core::default::Default::default(),)*);
        quote! {
            impl #parameters ::chnative::FromRow<'block_> for #name #arguments #bounds {
                fn check_field(field: usize, column: ::chnative::Column<'_>) -> ::chnative::Result<()> {
                    [#(<#types as ::chnative::FromCell<'block_>>::check),*][field](column)
                }

                #[inline]
                fn from_fields(row: ::chnative::internal::Fields<'_, 'block_>) -> ::chnative::Result<Self> {
                    ::core::result::Result::Ok(Self { #(#fields: row.get(#indexes)?,)* #defaults })
                }
            }

            impl #parameters ::chnative::FromCell<'block_> for #name #arguments #bounds {
                fn check(column: ::chnative::Column<'_>) -> ::chnative::Result<()> {
                    ::chnative::internal::check_tuple::<Self>(column)
                }

                fn from_cell(cell: ::chnative::CellRef<'block_>) -> ::chnative::Result<Self> {
                    ::core::result::Result::Ok(Self { #(#fields: cell.field(#columns)?.get()?,)* #defaults })
                }
            }
        }
    }

    fn writing(&self) -> TokenStream {
        let Self { input, fields, types, columns, .. } = self;
        let mut generics = input.generics.clone();
        let predicates = &mut generics.make_where_clause().predicates;
        // The `for` puts off the check, so that a struct that is only read may have any fields.
        types.iter().for_each(|field| predicates.push(parse_quote!(for<'later_> #field: ::chnative::ToCell)));
        let (name, (parameters, arguments, bounds)) = (&input.ident, generics.split_for_impl());
        let indexes: Vec<usize> = (0..fields.len()).collect();
        quote! {
            impl #parameters ::chnative::ToRow for #name #arguments #bounds {
                #[inline]
                fn put_field(&self, field: usize, writer: &mut ::chnative::CellWriter<'_>) -> ::chnative::Result<()> {
                    match field {
                        #(#indexes => ::chnative::ToCell::to_cell(&self.#fields, writer),)*
                        _ => ::core::unreachable!(),
                    }
                }

                fn field_buffers(field: usize, target: ::chnative::Type<'_>) -> ::core::option::Option<::chnative::internal::Buffers> {
                    [#(<#types as ::chnative::ToCell>::buffers),*][field](target)
                }

                #[inline]
                fn push_fields(&self, buffers: &mut [::chnative::internal::Buffers]) {
                    #(::chnative::ToCell::push_to(&self.#fields, &mut buffers[#indexes]);)*
                }
            }

            impl #parameters ::chnative::ToCell for #name #arguments #bounds {
                fn to_cell(&self, writer: &mut ::chnative::CellWriter<'_>) -> ::chnative::Result<()> {
                    writer.record(|writer| {
                        #(writer.text(#columns)?; ::chnative::ToCell::to_cell(&self.#fields, writer)?;)*
                        ::core::result::Result::Ok(())
                    })
                }
            }
        }
    }
}

/// `None` for a field that is skipped.
fn column_of(field: &syn::Field, ident: &Ident) -> Result<Option<String>> {
    let (mut column, mut is_skipped) = (ident.unraw().to_string(), false);
    for attribute in field.attrs.iter().filter(|attribute| attribute.path().is_ident("chnative")) {
        attribute.parse_nested_meta(|option| {
            if option.path.is_ident("rename") {
                column = option.value()?.parse::<LitStr>()?.value();
            } else if option.path.is_ident("skip") {
                is_skipped = true;
            } else {
                return Err(option.error("expected `rename = \"name\"` or `skip`"));
            }
            Ok(())
        })?;
    }
    Ok((!is_skipped).then_some(column))
}
