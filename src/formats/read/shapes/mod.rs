//! The JSON of particular services and programs. Each shape turns a record into flat objects with the
//! usual column names, which are then read as any other.

mod bluesky;
mod common;
mod doccano;
mod label_studio;
mod mastodon;
mod prodigy;
mod snscrape;
mod twitter_v1;
mod twitter_v2;

pub use common::Context;
use common::{About, Found, Item};

use crate::formats::columns::Columns;
use crate::formats::json::Object;
use crate::formats::{ReadOptions, Skip, Value};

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

const SHAPES: [Shape; 8] = [
    Shape { name: "Label Studio", is_decoded: false, read: label_studio::read },
    Shape { name: "Prodigy", is_decoded: false, read: prodigy::read },
    Shape { name: "doccano", is_decoded: false, read: doccano::read },
    Shape { name: "snscrape", is_decoded: false, read: snscrape::read },
    Shape { name: "X API v1.1", is_decoded: false, read: twitter_v1::read },
    Shape { name: "X API v2", is_decoded: false, read: twitter_v2::read },
    Shape { name: "Mastodon", is_decoded: true, read: mastodon::read },
    Shape { name: "Bluesky", is_decoded: true, read: bluesky::read },
];

pub fn flatten<'a>(object: &mut Object<'a>, context: &Context, each: &mut dyn FnMut(Result<Flat<'a, '_>, Skip>)) {
    let is_nested = |value: &Value| matches!(value, Value::Json(written) if written.starts_with(['{', '[']));
    let is_plain = !object.values.iter().any(is_nested) && !object.has_any(&["answer", "id_str", "event_type"]);
    // Of our own exports only doccano's has a shape, whatever their other columns are called.
    if !is_plain && (!object.has_any(&["close_call"]) || !object.items("label").is_empty()) {
        if let Some((shape, posts)) = SHAPES.iter().find_map(|shape| Some((shape, (shape.read)(object, context)?))) {
            for post in posts {
                match post {
                    Ok(Item { mut fields, about }) => each(Ok(Flat {
                        object: &mut fields,
                        about,
                        shape: Some(shape.name),
                        is_decoded: shape.is_decoded,
                    })),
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

/// The records in a wrapper that has no text of its own, such as `{"statuses": […]}` or `{"tweet": {…}}`.
fn unwrap<'a>(object: &Object<'a>, options: &ReadOptions) -> Option<Vec<Object<'a>>> {
    let needed = Columns::find(&object.names, options).of(options.needed());
    if needed.is_some_and(|at| !matches!(object.values[at], Value::Json(written) if written.starts_with(['{', '[']))) {
        return None;
    }
    let list = ["statuses", "tweets", "posts", "feed", "data", "rows", "results", "records", "items"].into_iter();
    let mut lists = list.chain(object.names.iter().map(|name| &**name)).map(|name| object.objects(name));
    let single =
        || ["tweet", "row", "payload"].into_iter().find_map(|name| object.object(name)).map(|inner| vec![inner]);
    single().or_else(|| lists.find(|list| !list.is_empty()))
}
