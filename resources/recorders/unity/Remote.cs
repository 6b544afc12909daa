using System;
using System.Collections.Generic;
using System.Linq;
using System.Threading.Tasks;
using Newtonsoft.Json.Linq;
using Tarinoi.Bindings;
using UnityEngine;

namespace Tarinoi.PlayLogs
{
    /// <summary>Why a command did nothing.</summary>
    sealed class Refusal : Exception
    {
        public Refusal(string reason) : base(reason) { }
    }

    /// <summary>Carries out the debugger's commands, one at a time. A name in one is only ever looked up.</summary>
    sealed class Remote : IDisposable
    {
        const int MostCommandsInAFrame = 64;

        readonly TarinoiRuntime _runtime;
        readonly Recorder _recorder;
        readonly Link _link;
        readonly Holds _holds;
        readonly bool _ranInBackground = Application.runInBackground;
        List<(string Function, Func<object> Give)> _answers = new List<(string, Func<object>)>();
        JToken _owedId;
        // The walk that the debugger began, which outlasts its command if it is held.
        Task _walk;

        public Remote(TarinoiRuntime runtime, Recorder recorder, LogFile file, int port)
        {
            (_runtime, _recorder) = (runtime, recorder);
            _link = new Link(file, port);
            _link.Left += Forget;
            _holds = new Holds(runtime, recorder, _link.Send);
            recorder.Answering = TakeAnswer;
            // Otherwise the game's frames stop whenever the debugger's window has the focus.
            Application.runInBackground = true;
        }

        IHistoryStore History => Tap<IHistoryStore>.Behind(_runtime.HistoryStore);

        public void OnFrame()
        {
            _link.Poll();
            for (var taken = 0; ComeToRest() && taken < MostCommandsInAFrame && _link.Receive() is JObject command; taken++)
                Take(command);
            _link.Flush();
        }

        public void Dispose()
        {
            Application.runInBackground = _ranInBackground;
            try
            {
                _link.Flush();
            }
            catch (System.IO.IOException)
            {
                // The debugger misses the last records, which the file has.
            }
            _link.Dispose();
            Forget();
        }

        void Forget()
        {
            _owedId = null;
            _answers.Clear();
            _holds.Set(new string[0], all: false);
            _holds.Release();
        }

        // Answers the last command, unless play is still on its way.
        bool ComeToRest()
        {
            if (_walk != null && _walk.IsFaulted)
            {
                Debug.LogException(_walk.Exception.GetBaseException());
                _recorder.OnHung();
                _walk = null;
            }
            if (_recorder.Walking) return false;
            if (_owedId != null) _link.Send(new JObject { ["kind"] = "done", ["id"] = _owedId });
            _owedId = null;
            return true;
        }

        void Take(JObject command)
        {
            var id = command["id"];
            if (id?.Type != JTokenType.Integer)
            {
                _link.Break();
                return;
            }
            try
            {
                Do(command);
                _owedId = id;
            }
            catch (Exception error)
            {
                var reason = error is Refusal ? error.Message : "The game threw " + Values.Describe(error);
                _link.Send(new JObject { ["kind"] = "refused", ["id"] = id, ["reason"] = Values.Shortened(reason) });
            }
        }

        void Do(JObject command)
        {
            var kind = Text(command["kind"], "kind");
            switch (kind)
            {
                case "start":
                    Start(Text(command["board"], "board"), Text(command["card"], "card"), Texts(command, "seen"));
                    break;
                case "next":
                    Expect(DialogueState.NpcLine, "No line is being shown.");
                    _walk = _runtime.AdvanceAsync();
                    break;
                case "choose":
                    Choose(Text(command["card"], "card"));
                    break;
                case "pin":
                    Pick(Text(command["pin"], "pin"));
                    break;
                case "abort":
                    if (_recorder.InVisit || _recorder.Stalled) Abort();
                    break;
                case "set":
                    Set(Text(command["variable"], "variable"), Value(command["value"]));
                    break;
                case "look":
                    Look(Texts(command, "variables") ?? throw Needs("variables", "a list"));
                    break;
                case "mark_seen":
                    MarkSeen(Text(command["start"], "start"), Text(command["card"], "card"), Flag(command, "seen", null));
                    break;
                case "answers":
                    _answers = (command["calls"] as JArray ?? throw Needs("calls", "a list")).Select(ToAnswer).ToList();
                    break;
                case "hold_at":
                    _holds.Set(Texts(command, "cards") ?? new List<string>(), Flag(command, "all", false));
                    break;
                case "release":
                    _holds.Release();
                    break;
                default:
                    throw new Refusal($"This game knows no command \"{kind}\".");
            }
        }

        void Start(string board, string card, List<string> seen)
        {
            if (!_runtime.IsConfigured) throw new Refusal("The game has not configured Tarinoi yet.");
            if (_recorder.InVisit) Abort();
            if (seen != null) History?.SaveVisited(card, seen);
            _walk = _runtime.StartDialogueAsync(board, card);
        }

        void Abort()
        {
            try
            {
                _runtime.AbortDialogue();
            }
            catch (Exception error)
            {
                // One of the game's handlers threw, and the visit is over all the same.
                Debug.LogException(error);
            }
        }

        void Choose(string card)
        {
            Expect(DialogueState.PcChoice, "No menu is open.");
            var option = _recorder.Options.FirstOrDefault(each => each.CardId == card);
            _walk = _runtime.SelectChoiceAsync(option?.Index ?? throw new Refusal($"The menu has no option {card}."));
        }

        void Pick(string pin)
        {
            Expect(DialogueState.AwaitingPin, "The game is not waiting for a pin.");
            if (!_recorder.Pins.Contains(pin)) throw new Refusal($"There is no pin \"{pin}\".");
            _recorder.OnPickingPin(pin);
            _walk = _runtime.SelectPinAsync(pin);
        }

        void Expect(DialogueState state, string otherwise)
        {
            if (_recorder.Held) throw new Refusal("The dialogue is held.");
            if (_runtime.State != state) throw new Refusal(otherwise);
        }

        // Generated variables convert a value to their own type and drop an unknown name, so record what was kept.
        void Set(string variable, object value)
        {
            var (group, name) = Find(variable);
            group.SetVariable(name, value);
            var kept = group.GetVariable(name);
            if (kept == null && value != null) throw new Refusal($"The game has no variable {variable}.");
            _recorder.OnWrite(variable, kept);
        }

        // The debugger asks for every variable of the project, and the game need not have them all.
        void Look(List<string> variables)
        {
            var level = TarinoiLog.Level;
            TarinoiLog.Level = TarinoiLogLevel.Off;
            foreach (var variable in variables)
            {
                try
                {
                    var (group, name) = Find(variable);
                    if (group.GetVariable(name) is object value) _recorder.OnLooked(variable, value);
                }
                catch (Exception)
                {
                    // A game's own bindings may throw at a name that they lack.
                }
            }
            TarinoiLog.Level = level;
        }

        (ITarinoiVariables Group, string Name) Find(string variable)
        {
            var dot = variable.IndexOf('.');
            var group = dot < 0 ? null : _runtime.Registry.GetVariables(variable.Substring(0, dot));
            if (group == null) throw new Refusal($"The game has not bound the collection of {variable}.");
            return (Tap<ITarinoiVariables>.Behind(group), variable.Substring(dot + 1));
        }

        void MarkSeen(string start, string card, bool seen)
        {
            void Mark(ICollection<string> cards)
            {
                if (!seen) cards.Remove(card);
                else if (!cards.Contains(card)) cards.Add(card);
            }

            var visiting = _recorder.InVisit && (_runtime.StartCard() ?? start) == start;
            if (!visiting && History == null) throw new Refusal("The game has no history store, and is not in that dialogue.");
            if (visiting) Mark(_runtime.Seen() ?? throw new Refusal("This version of the Tarinoi plugin hides the visit's seen set."));
            if (History != null)
            {
                var stored = History.GetVisited(start)?.ToList() ?? new List<string>();
                Mark(stored);
                History.SaveVisited(start, stored);
            }
            _recorder.OnMarkedSeen(start, card, seen);
        }

        (string, Func<object>) ToAnswer(JToken entry)
        {
            var call = entry as JObject ?? throw Needs("calls", "a list of objects");
            var result = Value(call["result"]);
            var given = Absent(call["writes"]) ? new JObject() : call["writes"] as JObject ?? throw Needs("writes", "an object");
            var writes = given.Properties().Select(each => (Variable: each.Name, Place: Find(each.Name), Value: Value(each.Value))).ToList();
            object Give()
            {
                foreach (var write in writes)
                {
                    write.Place.Group.SetVariable(write.Place.Name, write.Value);
                    _recorder.OnWrite(write.Variable, write.Value);
                }
                return result;
            }
            return (Text(call["function"], "function"), Give);
        }

        Func<object> TakeAnswer(string function)
        {
            var index = _answers.FindIndex(each => each.Function == function);
            if (index < 0) return null;
            var give = _answers[index].Give;
            _answers.RemoveAt(index);
            return give;
        }

        static Refusal Needs(string field, string what) => new Refusal($"\"{field}\" must be {what}.");

        static bool Absent(JToken token) => token == null || token.Type == JTokenType.Null;

        static string Text(JToken token, string field) =>
            token?.Type == JTokenType.String ? (string)token : throw Needs(field, "text");

        static List<string> Texts(JObject command, string field) => Absent(command[field])
            ? null
            : (command[field] as JArray ?? throw Needs(field, "a list")).Select(each => Text(each, field)).ToList();

        static bool Flag(JObject command, string field, bool? otherwise) => command[field]?.Type == JTokenType.Boolean
            ? (bool)command[field]
            : (Absent(command[field]) ? otherwise : null) ?? throw Needs(field, "true or false");

        static object Value(JToken token) => Absent(token)
            ? null
            : (token as JValue)?.Value as IConvertible ?? throw new Refusal("A value is true, false, a number, text or null.");
    }
}
