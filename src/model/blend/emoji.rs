//! What emoji say, in any language. The starter's training posts and the English encoder have almost none.

use std::sync::LazyLock;

use super::features::Speller;
use crate::table::Table;
use crate::text::tokens;

/// Each list with what one of its emoji adds to negative, neutral and positive.
/// Those that often mean the opposite, such as tears of laughter, count for less.
const FEELINGS: [(&str, [f32; 3]); 4] = [
    ("😡😠🤬😤👎🖕💩🤮🤢😞😔😟☹🙁😢😿😾💔😒🙄😫😩😖😣😕😧😦😨😰😥😓🤦👿", [4.0, -1.0, -2.0]),
    ("😭😑😐😬😪😱🤡❌", [2.0, -0.5, -1.0]),
    ("😀😃😄😁😊☺🙂😍🥰😘😗😙😚🤗🤩🥳😇😻😺😸👍👏🙌👌🎉🎊❤♥💕💖💗💓💞💘💝💙💚💛💜🧡🤍😎😋", [-2.0, -1.0, 4.0]),
    ("😂🤣😆😉😜😝😛🙏💪✨🌟💯🌹💐✌😌", [-1.0, -0.5, 2.0]),
];

/// Its columns are negative, neutral and positive.
pub static TABLE: LazyLock<Table> = LazyLock::new(|| {
    let (mut table, mut speller) = (Table::new(3), Speller::default());
    for (emoji, scores) in FEELINGS {
        for token in tokens(emoji) {
            table.row(speller.spell(token, |_, _| ()).key).copy_from_slice(&scores);
        }
    }
    table
});
