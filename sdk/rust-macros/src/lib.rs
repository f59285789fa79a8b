//! The attribute macros of `mortise-sdk`, which documents them.

use std::collections::BTreeSet;

use proc_macro::TokenStream;
use proc_macro2::TokenStream as Tokens;
use quote::{ToTokens, quote};
use syn::{
    Error, Expr, ExprLit, FnArg, ItemFn, Lit, LitStr, Pat, Path, ReturnType, Type, ext::IdentExt, parse_macro_input,
};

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

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Tool,
    Resource,
    Prompt,
}

#[derive(Default)]
struct Options {
    write: bool,
    contributed: bool,
    name: Option<String>,
    uri: Option<String>,
    mime_type: Option<String>,
    complete: Option<Path>,
}

#[proc_macro_attribute]
pub fn tool(arguments: TokenStream, item: TokenStream) -> TokenStream {
    attribute(Kind::Tool, arguments, item)
}

#[proc_macro_attribute]
pub fn resource(arguments: TokenStream, item: TokenStream) -> TokenStream {
    attribute(Kind::Resource, arguments, item)
}

#[proc_macro_attribute]
pub fn prompt(arguments: TokenStream, item: TokenStream) -> TokenStream {
    attribute(Kind::Prompt, arguments, item)
}

fn attribute(kind: Kind, arguments: TokenStream, item: TokenStream) -> TokenStream {
    let mut options = Options::default();
    let parser = syn::meta::parser(|meta| {
        let text = || syn::Result::Ok(Some(meta.value()?.parse::<LitStr>()?.value()));
        match (kind, meta.path.get_ident().map(ToString::to_string).as_deref()) {
            (_, Some("name")) => options.name = text()?,
            (Kind::Tool, Some("write")) => options.write = true,
            (Kind::Tool, Some("contributed")) => options.contributed = true,
            (Kind::Tool, _) => return Err(meta.error(r#"a tool takes `write`, `contributed` and `name = "…"`"#)),
            (_, Some("complete")) => options.complete = Some(meta.value()?.parse()?),
            (Kind::Prompt, _) => return Err(meta.error(r#"a prompt takes `name = "…"` and `complete = function`"#)),
            (_, Some("uri")) => options.uri = text()?,
            (_, Some("mime_type")) => options.mime_type = text()?,
            _ => return Err(meta.error("a resource takes `uri`, `mime_type`, `name` and `complete`")),
        }
        Ok(())
    });
    parse_macro_input!(arguments with parser);
    expand(kind, options, parse_macro_input!(item)).unwrap_or_else(Error::into_compile_error).into()
}

fn expand(kind: Kind, options: Options, mut function: ItemFn) -> syn::Result<Tokens> {
    let ident = function.sig.ident.clone();
    let refuse = |message| Err(Error::new_spanned(&ident, message));
    let description = doc_comment(&function);
    if description.is_empty() {
        return refuse(match kind {
            Kind::Tool => "give the tool a doc comment: models choose tools by their descriptions",
            Kind::Resource | Kind::Prompt => "give the function a doc comment: it is the description that users see",
        });
    }
    if function.sig.asyncness.is_some() || !function.sig.generics.params.is_empty() {
        return refuse("this must be a plain function, neither async nor generic; calls to the host simply block");
    }
    if options.write && options.contributed {
        return refuse("a contributed tool is always readonly");
    }

    let (mut names, mut fields) = (Vec::new(), Vec::new());
    for input in &mut function.sig.inputs {
        let FnArg::Typed(parameter) = input else { return refuse("this must be a free function, without `self`") };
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

    if kind == Kind::Resource {
        let Some(uri) = &options.uri else { return refuse(r#"a resource needs `uri = "scheme://…"`"#) };
        let expressions = uri.split('{').skip(1).filter_map(|piece| Some(piece.split_once('}')?.0));
        let variables: BTreeSet<_> =
            expressions.flat_map(|names| names.trim_start_matches(['+', '?']).split(',')).collect();
        let parameters: Vec<_> = names.iter().map(|name| name.unraw().to_string()).collect();
        if variables != parameters.iter().map(String::as_str).collect() {
            return refuse("a resource's parameters must be exactly the variables of its `uri`");
        }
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
    let (name, visibility) = (options.name.clone().unwrap_or_else(|| ident.unraw().to_string()), &function.vis);
    let item = item(kind, options, quote!(name: #name, description: #description), output, result);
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
                const ITEM: ::mortise_sdk::__private::Item = #item;
            }
        };
    })
}

/// The entry for `export!`'s table. `result` calls the function with the fields of `arguments`.
fn item(kind: Kind, options: Options, common: Tokens, output: Tokens, result: Tokens) -> Tokens {
    let Options { write, contributed, uri, mime_type, complete, .. } = options;
    let sdk = quote!(::mortise_sdk::__private);
    let (declare, answer) = match kind {
        Kind::Tool => {
            return quote!(#sdk::Item::Tool(#sdk::Tool {
                #common,
                write: #write,
                contributed: #contributed,
                schemas: #sdk::schemas::<__Arguments, #output>,
                call: |json| #sdk::invoke(json, |arguments: __Arguments| #result),
            }));
        }
        Kind::Resource => (quote!(declare_resource::<#output>), quote!(read)),
        Kind::Prompt => (quote!(declare_prompt::<__Arguments>), quote!(get)),
    };
    let complete = optional(complete.map(|suggest| quote!(|json| #sdk::complete(json, #suggest))));
    let (uri, mime_type) = (optional(uri), optional(mime_type));
    quote!(#sdk::Item::Offer(#sdk::Offer {
        #common,
        uri: #uri,
        mime_type: #mime_type,
        declare: #sdk::#declare,
        answer: |json| #sdk::#answer(json, |arguments: __Arguments| #result),
        complete: #complete,
    }))
}

fn optional(value: Option<impl ToTokens>) -> Tokens {
    value.map_or_else(|| quote!(::std::option::Option::None), |value| quote!(::std::option::Option::Some(#value)))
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
