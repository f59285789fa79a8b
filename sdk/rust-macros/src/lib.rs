//! The attribute macros of `mortise-sdk`, which documents them.

use proc_macro::TokenStream;
use proc_macro2::TokenStream as Tokens;
use quote::{ToTokens, quote};
use syn::{Error, Expr, ExprLit, FnArg, ItemFn, Lit, LitStr, Pat, ReturnType, Type, ext::IdentExt, parse_macro_input};

#[proc_macro_attribute]
pub fn data(_: TokenStream, item: TokenStream) -> TokenStream {
    let item = Tokens::from(item);
    quote! {
        #[derive(::mortise_sdk::serde::Serialize, ::mortise_sdk::serde::Deserialize, ::mortise_sdk::schemars::JsonSchema)]
        #[serde(crate = "::mortise_sdk::serde")]
        #[schemars(crate = "::mortise_sdk::schemars")]
        #item
    }
    .into()
}

#[derive(Default)]
struct Options {
    write: bool,
    contributed: bool,
    name: Option<String>,
}

#[proc_macro_attribute]
pub fn tool(arguments: TokenStream, item: TokenStream) -> TokenStream {
    let mut options = Options::default();
    let parser = syn::meta::parser(|meta| {
        match meta.path.get_ident().map(ToString::to_string).as_deref() {
            Some("write") => options.write = true,
            Some("contributed") => options.contributed = true,
            Some("name") => options.name = Some(meta.value()?.parse::<LitStr>()?.value()),
            _ => return Err(meta.error(r#"a tool takes `write`, `contributed` and `name = "…"`"#)),
        }
        Ok(())
    });
    parse_macro_input!(arguments with parser);
    expand_tool(options, parse_macro_input!(item)).unwrap_or_else(Error::into_compile_error).into()
}

fn expand_tool(options: Options, mut function: ItemFn) -> syn::Result<Tokens> {
    let Options { write, contributed, name } = options;
    let ident = function.sig.ident.clone();
    let refuse = |message| Err(Error::new_spanned(&ident, message));
    let description = doc_comment(&function);
    if description.is_empty() {
        return refuse("give the tool a doc comment: models choose tools by their descriptions");
    }
    if function.sig.asyncness.is_some() || !function.sig.generics.params.is_empty() {
        return refuse("a tool is a plain function, neither async nor generic; calls to the host simply block");
    }
    if write && contributed {
        return refuse("a contributed tool is always readonly");
    }

    let (mut names, mut fields) = (Vec::new(), Vec::new());
    for input in &mut function.sig.inputs {
        let FnArg::Typed(parameter) = input else { return refuse("a tool is a free function, without `self`") };
        let (Pat::Ident(pattern), false) = (&*parameter.pat, matches!(*parameter.ty, Type::Reference(_))) else {
            return Err(Error::new_spanned(
                parameter,
                "a parameter is a name with an owned type, such as `text: String`",
            ));
        };
        // Doc comments and serde attributes are not legal on parameters; they move to the field.
        let (attributes, name, ty) = (std::mem::take(&mut parameter.attrs), &pattern.ident, &parameter.ty);
        fields.push(quote!(#(#attributes)* #name: #ty));
        names.push(name.clone());
    }

    let call = quote!(#ident(#(arguments.#names),*));
    let (output, result) = match &function.sig.output {
        ReturnType::Type(_, ty) if is_result(ty) => (
            quote!(<#ty as ::mortise_sdk::__private::Fallible>::Success),
            quote!(#call.map_err(|error| ::std::format!("{error:#}"))),
        ),
        ReturnType::Type(_, ty) => (ty.to_token_stream(), quote!(::std::result::Result::Ok(#call))),
        ReturnType::Default => (quote!(()), quote!(::std::result::Result::Ok(#call))),
    };
    let (name, visibility) = (name.unwrap_or_else(|| ident.unraw().to_string()), &function.vis);
    Ok(quote! {
        #function

        // Types and functions have separate namespaces, so `export!` can name this as it would the function.
        #[doc(hidden)]
        #[allow(non_camel_case_types)]
        #visibility struct #ident {}

        const _: () = {
            #[derive(::mortise_sdk::serde::Deserialize, ::mortise_sdk::schemars::JsonSchema)]
            #[serde(crate = "::mortise_sdk::serde", deny_unknown_fields)]
            #[schemars(crate = "::mortise_sdk::schemars")]
            struct __Arguments { #(#fields),* }

            impl ::mortise_sdk::__private::Export for #ident {
                const TOOL: ::mortise_sdk::__private::Tool = ::mortise_sdk::__private::Tool {
                    name: #name,
                    description: #description,
                    write: #write,
                    contributed: #contributed,
                    schemas: ::mortise_sdk::__private::schemas::<__Arguments, #output>,
                    call: |json| ::mortise_sdk::__private::invoke(json, |arguments: __Arguments| #result),
                };
            }
        };
    })
}

fn is_result(ty: &Type) -> bool {
    matches!(ty, Type::Path(path) if path.path.segments.last().is_some_and(|last| last.ident == "Result"))
}

fn doc_comment(function: &ItemFn) -> String {
    let docs = function.attrs.iter().filter(|attribute| attribute.path().is_ident("doc"));
    let lines = docs.filter_map(|doc| match &doc.meta.require_name_value().ok()?.value {
        Expr::Lit(ExprLit { lit: Lit::Str(line), .. }) => Some(line.value()),
        _ => None,
    });
    lines.map(|line| line.strip_prefix(' ').unwrap_or(&line).to_owned()).collect::<Vec<_>>().join("\n").trim().into()
}
