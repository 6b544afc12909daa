// A stand-in for Tarinoi's plugin. It has the names that the add-on uses, private ones included, and raises events in
// the same order. It plays only tidy projects, and an expression is a reference, a literal, a call or a negation.

using System;
using System.Collections.Generic;
using System.Linq;
using System.Reflection;
using System.Text.RegularExpressions;
using System.Threading.Tasks;
using Newtonsoft.Json.Linq;
using Tarinoi.Bindings;
using Tarinoi.Data;

namespace Tarinoi.Bindings
{
    public interface ITarinoiFunctions
    {
        bool HasFunction(string name);
        bool TryInvoke(string name, object[] args, out object result);
    }

    public interface ITarinoiVariables
    {
        object GetVariable(string name);
        void SetVariable(string name, object value);
    }

    public interface ITarinoiEntities
    {
        object GetEntity(string name);
    }

    public sealed class VarRef
    {
        internal ITarinoiVariables Owner;
        public string Collection, Name;

        public object Value { get => Owner.GetVariable(Name); set => Owner.SetVariable(Name, value); }

        public static object Resolve(object value) => value is VarRef variable ? variable.Value : value;
    }

    public sealed class BindingRegistry
    {
        readonly Dictionary<(Type Kind, string Group), object> _bound = new Dictionary<(Type, string), object>();

        public IEnumerable<string> BoundFunctionCollections => Groups<ITarinoiFunctions>();
        public IEnumerable<string> BoundVariableCollections => Groups<ITarinoiVariables>();
        public IEnumerable<string> BoundEntityCollections => Groups<ITarinoiEntities>();

        public void BindFunctions(string group, object functions) =>
            _bound[(typeof(ITarinoiFunctions), group)] = functions as ITarinoiFunctions ?? new Methods { Owner = functions };

        public void BindVariables(string group, ITarinoiVariables variables) => _bound[(typeof(ITarinoiVariables), group)] = variables;
        public void BindEntities(string group, ITarinoiEntities entities) => _bound[(typeof(ITarinoiEntities), group)] = entities;
        public ITarinoiFunctions GetFunctions(string group) => Get<ITarinoiFunctions>(group);
        public ITarinoiVariables GetVariables(string group) => Get<ITarinoiVariables>(group);
        public ITarinoiEntities GetEntities(string group) => Get<ITarinoiEntities>(group);

        T Get<T>(string group) => (T)_bound.GetValueOrDefault((typeof(T), group));
        IEnumerable<string> Groups<T>() => _bound.Keys.Where(key => key.Kind == typeof(T)).Select(key => key.Group);

        sealed class Methods : ITarinoiFunctions
        {
            public object Owner;

            public bool HasFunction(string name) => Owner.GetType().GetMethod(name) != null;

            public bool TryInvoke(string name, object[] args, out object result)
            {
                try
                {
                    result = Owner.GetType().GetMethod(name).Invoke(Owner, args);
                }
                catch (TargetInvocationException error)
                {
                    result = null;
                    UnityEngine.Debug.LogError($"[ERROR] [Tarinoi] Bindings: '{name}' threw: {error.InnerException.Message}");
                }
                return true;
            }
        }
    }
}

namespace Tarinoi.Data
{
    public interface IDocumentStore
    {
        Task<JObject> LoadCardAsync(string collectionId, string cardId);

        // As in later versions of the plugin, a store that leaves this out compiles, and finds nothing.
        Task<Tuple<JObject>> LocateCardAsync(string cardId) => Task.FromResult<Tuple<JObject>>(null);
    }

    public class SqliteDocumentStore : IDocumentStore
    {
        public virtual Task<JObject> LoadCardAsync(string collectionId, string cardId) => Task.FromResult(Find(cardId));
        public Task<Tuple<JObject>> LocateCardAsync(string cardId) => Task.FromResult(Tuple.Create(Find(cardId)));

        static JObject Find(string id) =>
            (JObject)Game.Feed.FirstOrDefault(each => (string)each["document_id"] == id)?["payload"].DeepClone();
    }
}

namespace Tarinoi
{
    public enum DialogueState { Idle, NpcLine, PcChoice, AwaitingPin }

    public enum TarinoiLogLevel { Info, Off }

    public static class TarinoiLog
    {
        public static TarinoiLogLevel Level { get; set; }
    }

    public interface IHistoryStore
    {
        IEnumerable<string> GetVisited(string startCardId);
        void SaveVisited(string startCardId, IEnumerable<string> visitedIds);
    }

    public class DialogueLine
    {
        public const string SystemCardId = "__system__";
        public string CardId, Line;
        public JObject Data;
    }

    public sealed class DialogueChoice : DialogueLine
    {
        public int Index;
        public bool Visited;
        public JObject Card;
    }

    public sealed class TarinoiSettings
    {
        public static readonly TarinoiSettings Instance = new TarinoiSettings();
        public bool committedOnly;
    }

    public sealed class TarinoiRuntime
    {
        readonly HashSet<string> _visited = new HashSet<string>();
        readonly HashSet<string> _sessionVisitedChoices = new HashSet<string>();
        string _sessionStartCardId = "";
        JObject _context = new JObject(), _onShow;
        List<DialogueChoice> _menu;

        public event Action<DialogueLine> LineReady, ChoiceMade;
        public event Action<IReadOnlyList<DialogueChoice>> ChoicesReady;
        public event Action<IReadOnlyList<string>> PinChoiceNeeded;
        public event Action DialogueEnded;
        public event Action<string> DialogueError;

        public BindingRegistry Registry { get; } = new BindingRegistry();
        public IDocumentStore DocumentStore { get; set; }
        public IHistoryStore HistoryStore { get; set; }
        public DialogueState State { get; private set; }
        public bool IsConfigured => DocumentStore != null;

        public Task ConfigureAsync() => Task.FromResult(DocumentStore ??= new SqliteDocumentStore());

        public Task StartDialogueAsync(string collectionId, string cardId) => Move(() =>
        {
            _sessionStartCardId = cardId;
            _visited.Clear();
            _sessionVisitedChoices.Clear();
            _sessionVisitedChoices.UnionWith(HistoryStore?.GetVisited(cardId) ?? new string[0]);
            return Enter(cardId);
        });

        public Task AdvanceAsync() => Move(() => Leave(_onShow));

        public Task SelectPinAsync(string pin) => Move(() => Enter(Wires(_onShow)[pin].First()));

        public Task SelectChoiceAsync(int index) => Move(() =>
        {
            var option = _menu[index];
            Take(option);
            ChoiceMade?.Invoke(option);
            return Leave(option.Card);
        });

        public void AbortDialogue()
        {
            _visited.Clear();
            End();
        }

        public object EvalExpression(string text)
        {
            if (text == "Card.CurrentContextCard") return _context;
            if (text.StartsWith("!")) return !Holds(text.Substring(1));
            var parts = Regex.Match(text, @"^(Var|Fn)\.(\w+)\.(\w+)\(?(.*?)\)?$").Groups;
            var (group, name) = (parts[2].Value, parts[3].Value);
            if (parts[1].Value == "") return ((JValue)JToken.Parse(text)).Value;
            if (parts[1].Value == "Var") return new VarRef { Owner = Registry.GetVariables(group), Collection = group, Name = name };
            var functions = Registry.GetFunctions(group);
            if (functions == null) UnityEngine.Debug.LogError($"[ERROR] [Tarinoi] No such collection (needed by {text})");
            if (functions?.HasFunction(name) != true) return false;
            var args = parts[4].Value.Split(", ", StringSplitOptions.RemoveEmptyEntries).Select(EvalExpression);
            return functions.TryInvoke(name, args.ToArray(), out var result) ? result : false;
        }

        async Task Move(Func<Task> walk)
        {
            State = DialogueState.Idle;
            await walk();
        }

        async Task Enter(string id, bool byJump = false)
        {
            var located = byJump ? await DocumentStore.LocateCardAsync(id) : null;
            JObject card = null;
            if (_visited.Add(id)) card = byJump ? located?.Item1 : await DocumentStore.LoadCardAsync("", id);
            if (card == null)
            {
                DialogueError?.Invoke($"Cannot enter {id}.");
                return;
            }
            var line = Describe(id, card);
            if (!IsOpen(card)) await Leave(card);
            else if (!IsLine(card))
            {
                RunEffects(card);
                await ((string)card["base_ref"] == "jump" ? Enter((string)line.Data["target"], byJump: true) : Leave(card));
            }
            else if (IsSpent(line)) End();
            else if (IsPlayers(line)) Offer(new List<DialogueChoice> { line });
            else
            {
                Take(line);
                (State, _onShow) = (DialogueState.NpcLine, card);
                _visited.Clear();
                LineReady?.Invoke(line);
            }
        }

        async Task Leave(JObject card)
        {
            _context = card;
            var wires = Wires(card);
            var pins = wires.Select(each => each.Key).Where(pin => pin != "default").ToList();
            if (wires.Count == 0 || wires.Any(each => each.Contains("flow:end"))) End();
            else if (pins.Count == 0) await Branch(wires["default"].ToList());
            else if ((string)card["output_selector"] is string selector)
            {
                var pin = EvalExpression(selector)?.ToString();
                if (pins.Contains(pin)) await Enter(wires[pin].First());
                else DialogueError?.Invoke($"No pin {pin}.");
            }
            else
            {
                (State, _onShow) = (DialogueState.AwaitingPin, card);
                PinChoiceNeeded?.Invoke(pins);
            }
        }

        async Task Branch(List<string> targets)
        {
            if (targets.Count == 1)
            {
                await Enter(targets[0]);
                return;
            }
            var open = new List<DialogueChoice>();
            foreach (var id in targets)
            {
                var line = Describe(id, await DocumentStore.LoadCardAsync("", id));
                if (IsLine(line.Card) && !IsSpent(line) && IsOpen(line.Card)) open.Add(line);
            }
            var options = open.FindAll(IsPlayers);
            if (open.Count == 0) End();
            else if (options.Count > 1) Offer(options);
            else await Enter(options.Concat(open).First().CardId);
        }

        void Offer(List<DialogueChoice> options)
        {
            options.ForEach(each => (each.Index, each.Visited) = (options.IndexOf(each), _sessionVisitedChoices.Contains(each.CardId)));
            (State, _menu) = (DialogueState.PcChoice, options);
            _visited.Clear();
            ChoicesReady?.Invoke(options);
        }

        void Take(DialogueChoice line)
        {
            _sessionVisitedChoices.Add(line.CardId);
            RunEffects(line.Card);
        }

        void RunEffects(JObject card)
        {
            foreach (var text in card["data"].Values().Select(each => each.ToString()))
                if (text.StartsWith("Fn.")) EvalExpression(text);
        }

        void End()
        {
            State = DialogueState.Idle;
            HistoryStore?.SaveVisited(_sessionStartCardId, _sessionVisitedChoices.ToList());
            DialogueEnded?.Invoke();
        }

        bool Holds(string condition) => VarRef.Resolve(EvalExpression(condition)) is true;
        bool IsOpen(JObject card) => !((string)card["input_pin"]["condition"] is string condition) || Holds(condition);
        bool IsSpent(DialogueChoice line) => (bool)line.Card["shown_once"] && _sessionVisitedChoices.Contains(line.CardId);
        static bool IsLine(JObject card) => (string)card["base_ref"] == "line";
        static bool IsPlayers(DialogueChoice line) => (string)line.Card["entity_ref"] == "hero";

        static DialogueChoice Describe(string id, JObject card) =>
            new DialogueChoice { CardId = id, Card = card, Data = (JObject)card["data"], Line = (string)card["data"]["line"] };

        static ILookup<string, string> Wires(JObject card) =>
            card["connections"].Select(each => ((string)each).Split(">>")).ToLookup(wire => wire[0], wire => wire[1]);
    }
}
