//! An index of all posts, so that searching and filtering a million takes no longer than a frame or two.

use anyhow::Result;
use foldhash::HashMap;
use memchr::memmem::Finder;

use super::filter::Filter;
use super::survey::Glance;
use crate::parallel::{cores, map_in_order};
use crate::store::{Project, Seq, StoredPost};
use crate::text::language::Detector;

#[derive(Default)]
pub struct Index {
    /// Every post's text, author and id in lower case, each post after a NUL.
    haystack: String,
    posts: Vec<Entry>,
    pub entities: Vec<String>,
    pub languages: Vec<String>,
}

struct Entry {
    seq: Seq,
    end: usize,
    entity: u32,
    language: u32,
}

impl Index {
    pub fn build(project: &mut Project) -> Result<Index> {
        let (mut index, mut places) = (Index::default(), <[HashMap<String, u32>; 2]>::default());
        let worker = || {
            let mut detector = Detector::default();
            move |page: Vec<StoredPost>| {
                let (mut haystack, mut posts) = (String::new(), Vec::new());
                for StoredPost { seq, post, .. } in page {
                    let searched = [&post.text, "\n@", &post.author, "\n", &post.id, "\0"].concat();
                    haystack += &searched.to_lowercase();
                    posts.push((seq, haystack.len(), detector.language(&post), post.entity));
                }
                Ok((haystack, posts))
            }
        };
        map_in_order(cores(), project.pages(), worker, |(haystack, posts)| {
            index.posts.extend(posts.into_iter().map(|(seq, end, language, entity)| Entry {
                seq,
                end: index.haystack.len() + end,
                entity: place(&mut places[0], &mut index.entities, &entity),
                language: place(&mut places[1], &mut index.languages, &language),
            }));
            index.haystack += &haystack;
            Ok(())
        })?;
        Ok(index)
    }

    /// The posts that have every word of `search` and pass `filter`, in import order. `glances` are in that order too.
    pub fn find(&self, search: &str, filter: &Filter, language: Option<&str>, glances: &[Glance]) -> Vec<Seq> {
        let search = search.to_lowercase();
        let mut words = Vec::from_iter(search.split_whitespace().map(Finder::new));
        words.sort_by_key(|word| std::cmp::Reverse(word.needle().len()));
        let entities = Vec::from_iter(self.entities.iter().map(|name| filter.admits_entity(name)));
        let languages = Vec::from_iter(self.languages.iter().map(|name| language.is_none_or(|wanted| wanted == name)));
        let haystack = self.haystack.as_bytes();

        let (mut found, mut start, mut next_hit, mut glances) = (Vec::new(), 0, 0, glances.iter().peekable());
        for entry in &self.posts {
            let text = std::mem::replace(&mut start, entry.end)..entry.end;
            // The longest word is looked for across posts, which skips most of them at memory's speed.
            if let Some(longest) = words.first().filter(|_| next_hit <= text.start) {
                next_hit = longest.find(&haystack[text.start..]).map_or(usize::MAX, |at| text.start + at + 1);
            }
            while glances.next_if(|glance| glance.seq < entry.seq).is_some() {}
            if next_hit <= text.end
                && entities[entry.entity as usize]
                && languages[entry.language as usize]
                && glances.peek().is_some_and(|glance| glance.seq == entry.seq && filter.admits_glance(glance))
                && words.iter().skip(1).all(|word| word.find(&haystack[text.clone()]).is_some())
            {
                found.push(entry.seq);
            }
        }
        found
    }
}

fn place(places: &mut HashMap<String, u32>, names: &mut Vec<String>, name: &str) -> u32 {
    places.get(name).copied().unwrap_or_else(|| {
        names.push(name.into());
        *places.entry(name.into()).or_insert(names.len() as u32 - 1)
    })
}
