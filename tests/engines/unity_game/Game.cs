// A game with no screen. It is given --project and --settings. Each line of its input is something that the player
// does, and is answered by a line with all that the game has been shown, and the number of frames run so far.

using System;
using System.Collections.Concurrent;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Threading;
using System.Threading.Tasks;
using Newtonsoft.Json;
using Newtonsoft.Json.Linq;
using Tarinoi;
using Tarinoi.Bindings;
using UnityEngine;

sealed class Game : IHistoryStore
{
    public static List<JObject> Feed;

    readonly TarinoiRuntime _runtime = new TarinoiRuntime();
    readonly JArray _shown = new JArray();
    readonly Dictionary<string, List<string>> _history = new Dictionary<string, List<string>>();
    readonly JObject _settings;
    readonly TarinoiPlayLog _log;
    List<string> _options;
    Task _walk = Task.CompletedTask;

    Game(JObject settings)
    {
        _settings = settings;
        Debug.isDebugBuild = settings["release"] == null;
        if (settings["slow_store"] != null) _runtime.DocumentStore = new SlowStore();
        _ = _runtime.ConfigureAsync();
        _runtime.HistoryStore = settings["no_history"] == null ? this : null;
        _runtime.LineReady += line => Show("said " + line.CardId);
        _runtime.ChoicesReady += menu => Show("asked " + string.Join(" ", _options = menu.Select(each => each.CardId).ToList()));
        _runtime.ChoiceMade += line => Show("chose " + line.CardId);
        _runtime.PinChoiceNeeded += pins => Show("pins " + string.Join(" ", pins));
        _runtime.DialogueEnded += () => Show("ended");
        _runtime.DialogueError += message => Show("error");
        Bind();
        var path = (string)settings["log"];
        if (settings["port"] != null) _log = TarinoiPlayLog.Attach(_runtime, (int)settings["port"], path);
        else if (path != null) _log = TarinoiPlayLog.Record(_runtime, path);
    }

    static void Main(string[] args)
    {
        var thread = new MainThread();
        SynchronizationContext.SetSynchronizationContext(thread);
        var options = args.Select(each => each.Split('=', 2)).ToDictionary(pair => pair[0], pair => pair[1]);
        Feed = File.ReadLines(options["--project"]).Select(JObject.Parse).ToList();
        var game = new Game(JObject.Parse(options["--settings"]));
        var orders = new BlockingCollection<string>();
        Task.Run(() =>
        {
            while (Console.ReadLine() is string line) orders.Add(line);
            orders.CompleteAdding();
        });
        for (var frame = 0; !orders.IsCompleted; frame++)
        {
            thread.RunFrame();
            if (!orders.TryTake(out var order, 2)) continue;
            game.Do(JArray.Parse(order));
            var answer = new JObject { ["shown"] = game._shown, ["frames"] = frame, ["walk"] = game._walk.Status.ToString() };
            Console.WriteLine(answer.ToString(Formatting.None));
        }
        Application.Quit();
    }

    public IEnumerable<string> GetVisited(string start) => _history.GetValueOrDefault(start) ?? new List<string>();
    public void SaveVisited(string start, IEnumerable<string> cards) => _history[start] = cards.ToList();

    void Do(JToken order)
    {
        var name = (string)order.ElementAtOrDefault(1);
        switch ((string)order[0])
        {
            case "start":
                _walk = _runtime.StartDialogueAsync((string)order.ElementAtOrDefault(2) ?? "board", name);
                break;
            case "next":
                _walk = _runtime.AdvanceAsync();
                break;
            case "choose":
                _walk = _runtime.SelectChoiceAsync(_options.IndexOf(name));
                break;
            case "pin":
                _log?.PickingPin(name);
                _walk = _runtime.SelectPinAsync(name);
                break;
            case "abort":
                _runtime.AbortDialogue();
                break;
            case "eval":
                _runtime.EvalExpression(name);
                break;
            case "configure":
                _ = _runtime.ConfigureAsync();
                break;
            case "flood":
                for (var count = 0; count < 400; count++)
                    _runtime.Registry.GetVariables("v").SetVariable("note", new string('x', 100_000));
                break;
            case "throw":
                throw new InvalidOperationException(name);
            case "close":
                _log.Dispose();
                break;
        }
    }

    // "reactions" maps something shown to what the game's handler then does.
    void Show(string what)
    {
        _shown.Add(what);
        if (_settings["reactions"]?[what] is JToken order) Do(order);
    }

    void Bind()
    {
        string Name(JObject document) => (string)document["identifier"];
        foreach (var manifest in Feed.Where(each => (string)each["document_type"] == "collection-manifest"))
        {
            var members = Feed.Where(each => JToken.DeepEquals(each["collection_id"], manifest["document_id"]));
            var group = new Group { Game = this, Name = Name(manifest), Members = members };
            var kind = (string)manifest["payload"]["collection_type"];
            if (kind == "variable-collection") _runtime.Registry.BindVariables(group.Name, group.WithDefaults());
            if (kind == "function-collection" && group.Name != "tarinoi") _runtime.Registry.BindFunctions(group.Name, group);
            if (kind == "entity-collection") _runtime.Registry.BindEntities(group.Name, group);
        }
        _runtime.Registry.BindFunctions("tarinoi", new Core());
        _runtime.Registry.BindFunctions("plain", new Plain());
    }

    sealed class Group : ITarinoiVariables, ITarinoiFunctions, ITarinoiEntities
    {
        public Game Game;
        public string Name;
        public IEnumerable<JObject> Members;
        public Dictionary<string, object> Values;

        public Group WithDefaults()
        {
            Values = Members.ToDictionary(each => (string)each["identifier"], each => (each["payload"]["default_value"] as JValue)?.Value);
            return this;
        }

        public object GetVariable(string name) => Values.GetValueOrDefault(name);
        public object GetEntity(string name) => new { name };
        public bool HasFunction(string name) => name != "Unbound";

        public void SetVariable(string name, object value)
        {
            if (Values.ContainsKey(name)) Values[name] = value;
        }

        public bool TryInvoke(string name, object[] args, out object result)
        {
            Game.Show("called " + name);
            result = name == "Roll" ? "pass" : (object)false;
            return true;
        }
    }

    sealed class SlowStore : Tarinoi.Data.SqliteDocumentStore
    {
        public override async Task<JObject> LoadCardAsync(string collectionId, string cardId)
        {
            for (var frame = 0; frame < 8; frame++) await Task.Yield();
            return await base.LoadCardAsync(collectionId, cardId);
        }
    }

    sealed class Plain
    {
        public object Fail() => throw new InvalidOperationException("no such skill");
    }

    sealed class Core
    {
        public void SetFlag(VarRef flag) => flag.Value = true;
        public void ClearFlag(VarRef flag) => flag.Value = false;
        public void ToggleFlag(VarRef flag) => flag.Value = !FlagIsSet(flag);
        public void SetCounter(VarRef counter, object value) => counter.Value = Number(value);
        public void IncrementCounter(VarRef counter, object by) => counter.Value = Number(counter) + Number(by);
        public void SetText(VarRef text, object value) => text.Value = Text(value);
        public bool FlagIsSet(object flag) => VarRef.Resolve(flag) is true;
        public bool NumberEquals(object a, object b) => Number(a) == Number(b);
        public bool NumberAtLeast(object a, object b) => Number(a) >= Number(b);
        public bool NumberGreaterThan(object a, object b) => Number(a) > Number(b);
        public bool NumberAtMost(object a, object b) => Number(a) <= Number(b);
        public bool NumberLessThan(object a, object b) => Number(a) < Number(b);
        public bool StringEquals(object a, object b) => Text(a) == Text(b);

        static double Number(object value) => VarRef.Resolve(value) switch { long whole => whole, double real => real, _ => 0 };
        static string Text(object value) => VarRef.Resolve(value) as string ?? "";
    }
}
