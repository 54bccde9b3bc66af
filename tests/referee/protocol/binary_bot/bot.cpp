// Speaks binary protobuf through the official C++ library, and sheds as many cards as it can.
#include <google/protobuf/io/zero_copy_stream_impl.h>
#include <google/protobuf/util/delimited_message_util.h>
#include <unistd.h>

#include "dos_proto/v1/bot.pb.h"

using namespace dos_proto::v1;
namespace pb = google::protobuf;

int worth(const Move& move) {
    const bool idle = move.kind() == MOVE_KIND_DRAW || move.kind() == MOVE_KIND_PASS;
    return idle ? -1 : move.cards_size();
}

int choose(const Decision& decision) {
    int best = 0;
    for (int index = 1; index < decision.legal_size(); ++index) {
        if (worth(decision.legal(index)) > worth(decision.legal(best))) best = index;
    }
    return best;
}

int main() {
    pb::io::FileInputStream input(STDIN_FILENO);
    // Parsing merges into the message, so it is cleared each time.
    for (RefereeMessage message;
         pb::util::ParseDelimitedFromZeroCopyStream(&message, &input, nullptr); message.Clear()) {
        BotMessage response;
        if (message.has_hello()) {
            response.mutable_ready()->set_tables(32);
        } else {
            Reply* reply = response.mutable_reply();
            reply->set_id(message.request().id());
            for (const Decision& decision : message.request().decisions()) {
                Answer* answer = reply->add_answers();
                answer->set_table(decision.table());
                answer->set_index(choose(decision));
            }
        }
        pb::util::SerializeDelimitedToFileDescriptor(response, STDOUT_FILENO);
    }
}
