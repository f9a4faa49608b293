//! The JSON of particular services and programs. Each shape turns a record into flat objects with the
//! usual column names, which are then read as any other.

mod activity_pub;
mod argilla;
mod bluesky;
mod common;
mod doccano;
mod label_studio;
mod mastodon;
mod pandas;
mod prodigy;
mod snscrape;
mod twitter_v1;
mod twitter_v2;
mod twitter_web;

pub use common::Context;
use common::{About, Found, Item};

use crate::formats::columns::content::words;
use crate::formats::columns::{Columns, nested};
use crate::formats::json::Object;
use crate::formats::{ReadOptions, Skip, Value};
use crate::post::PostKey;

pub struct Flat<'a, 'b> {
    pub object: &'b mut Object<'a>,
    pub about: About,
    pub shape: Option<&'static str>,
    /// Whether `&amp;` in its text means just that.
    pub is_decoded: bool,
}

struct Shape {
    name: &'static str,
    is_decoded: bool,
    /// The posts in a record, or None if the record is not of this shape.
    read: for<'a> fn(&Object<'a>, &Context) -> Option<Vec<Found<'a>>>,
}

const SHAPES: [Shape; 12] = [
    Shape { name: "Label Studio", is_decoded: false, read: label_studio::read },
    Shape { name: "Prodigy", is_decoded: false, read: prodigy::read },
    Shape { name: "doccano", is_decoded: false, read: doccano::read },
    Shape { name: "Argilla", is_decoded: false, read: argilla::read },
    Shape { name: "pandas", is_decoded: false, read: pandas::read },
    Shape { name: "X web app", is_decoded: false, read: twitter_web::read },
    Shape { name: "snscrape", is_decoded: false, read: snscrape::read },
    Shape { name: "X API v1.1", is_decoded: false, read: twitter_v1::read },
    Shape { name: "X API v2", is_decoded: false, read: twitter_v2::read },
    Shape { name: "Mastodon", is_decoded: true, read: mastodon::read },
    Shape { name: "Mastodon archive", is_decoded: true, read: activity_pub::read },
    Shape { name: "Bluesky", is_decoded: true, read: bluesky::read },
];

/// What wrappers usually call their records.
const LISTS: [&str; 9] = ["statuses", "tweets", "posts", "feed", "data", "rows", "results", "records", "items"];
/// And what they call a single one.
const SINGLES: [&str; 4] = ["tweet", "row", "payload", "thread"];

pub fn flatten<'a>(object: &mut Object<'a>, context: &Context, each: &mut dyn FnMut(Result<Flat<'a, '_>, Skip>)) {
    let is_nested = |value: &Value| matches!(value, Value::Json(written) if written.starts_with(['{', '[']));
    let is_plain = !object.values.iter().any(is_nested) && !object.has_any(&["answer", "id_str", "event_type"]);
    // Of our own exports only doccano's has a shape, whatever their other columns are called.
    if !is_plain && (!object.has_any(&["close_call"]) || !object.items("label").is_empty()) {
        if let Some((shape, posts)) = SHAPES.iter().find_map(|shape| Some((shape, (shape.read)(object, context)?))) {
            for post in posts {
                match post {
                    Ok(mut item) => {
                        add_named_fields(&mut item, object, &context.options);
                        let Item { mut fields, about } = item;
                        each(Ok(Flat {
                            object: &mut fields,
                            about,
                            shape: Some(shape.name),
                            is_decoded: shape.is_decoded,
                        }));
                    }
                    Err(skip) => each(Err(skip)),
                }
            }
            return;
        } else if let Some(inner) = unwrap(object, &context.options) {
            return inner.into_iter().for_each(|mut object| flatten(&mut object, context, each));
        }
    }
    each(Ok(Flat { object, about: About::default(), shape: None, is_decoded: false }));
}

/// The user may name any field of the record, whatever its shape has kept.
fn add_named_fields(item: &mut Item, record: &Object, options: &ReadOptions) {
    for path in options.named_columns() {
        if let Some(value) = nested::member(record, path).filter(|_| !item.fields.has_any(&[path])) {
            item.about.key.get_or_insert_with(|| PostKey::of_row(item.fields.values.iter().map(Value::as_str)));
            item.fields.set(path.clone(), Value::Text(value.into()));
        }
    }
}

/// The records in a wrapper that has no text of its own, such as `{"statuses": […]}` or `{"tweet": {…}}`.
fn unwrap<'a>(object: &Object<'a>, options: &ReadOptions) -> Option<Vec<Object<'a>>> {
    let is_plain = |value: &Value| !matches!(value, Value::Json(written) if written.starts_with(['{', '[']));
    let columns = Columns::find(&object.names, options);
    let has_text = match columns.of(options.needed()) {
        Some(at) if at >= columns.width() => {
            nested::member(object, &columns.names[at]).is_some() && object.items("data").is_empty()
        }
        Some(at) => is_plain(&object.values[at]),
        // A post under a name that is not known may have a list of tags or annotations beside it.
        None => {
            object.values.iter().any(|value| is_plain(value) && words(value.as_str()) > 3) && !object.has_any(&LISTS)
        }
    };
    if has_text {
        return None;
    } else if object.has_any(&["ancestors", "descendants"]) {
        return Some([object.objects("ancestors"), object.objects("descendants")].concat());
    }
    let names = LISTS.into_iter().chain(object.names.iter().map(|name| &**name));
    let single = SINGLES.into_iter().find_map(|name| object.object(name));
    // Whoever wrapped a post may have put its label beside it.
    let with_siblings = |mut inner: Object<'a>| {
        for (name, value) in object.names.iter().zip(&object.values) {
            if !inner.has_any(&[name]) && !SINGLES.contains(&&**name) {
                inner.set(name.clone(), value.clone());
            }
        }
        vec![inner]
    };
    single.map(with_siblings).or_else(|| names.map(|name| object.objects(name)).find(|list| !list.is_empty()))
}
