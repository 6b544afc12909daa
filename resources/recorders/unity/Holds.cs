using System;
using System.Collections.Generic;
using System.Reflection;
using System.Threading.Tasks;
using Newtonsoft.Json.Linq;
using Tarinoi.Data;

namespace Tarinoi.PlayLogs
{
    /// <summary>Breakpoints. The runtime awaits each card, so a card that is slow to load holds play, and not the frames.</summary>
    sealed class Holds
    {
        public const string Dropped = "The dialogue was stopped while Tarinoi Debugger held it.";

        readonly TarinoiRuntime _runtime;
        readonly Recorder _recorder;
        readonly Action<JObject> _send;
        HashSet<string> _cards = new HashSet<string>();
        bool _all;
        // A menu's candidates are loaded too. A card is being entered if the runtime has it as entered and this has not.
        HashSet<string> _entered = new HashSet<string>();
        string _chosen;
        TaskCompletionSource<bool> _hold;

        public Holds(TarinoiRuntime runtime, Recorder recorder, Action<JObject> send)
        {
            (_runtime, _recorder, _send) = (runtime, recorder, send);
            recorder.Arrived += OnArrived;
            recorder.Chose += card => _chosen = Wanted(card) ? card : null;
        }

        /// <summary>The store is wrapped only while there are breakpoints.</summary>
        public void Set(IEnumerable<string> cards, bool all)
        {
            var wanted = new HashSet<string>(cards);
            var store = StoreTap.Behind(_runtime.DocumentStore);
            if (all || wanted.Count > 0)
            {
                if (_runtime.Entered() == null) throw new Refusal("This version of the Tarinoi plugin cannot be held.");
                // Before ConfigureAsync there is no store to wrap, and the first start wraps it.
                if (store != null) store = StoreTap.Around(store, this);
                _entered = new HashSet<string>(_runtime.Entered());
            }
            (_cards, _all, _runtime.DocumentStore) = (wanted, all, store);
        }

        public void Release() => End()?.SetResult(true);

        /// <summary>Completes when play may load the card. A jump may look for its target before it counts as entered.</summary>
        public async Task Pass(string card, bool byJump)
        {
            if (!_recorder.Walking) return;
            var entering = (byJump || _runtime.Entered().Contains(card)) && _entered.Add(card);
            // The runtime awaits nothing between a choice and its effects, so this is the first chance to hold.
            var chosen = _chosen;
            _chosen = null;
            if (chosen != null) await Hold(chosen);
            if (entering && Wanted(card)) await Hold(card);
        }

        bool Wanted(string card) => _all || _cards.Contains(card);

        Task Hold(string card)
        {
            _recorder.WriteImpliedCommand();
            _recorder.Held = true;
            _hold = new TaskCompletionSource<bool>();
            _send(new JObject { ["kind"] = "held", ["card"] = card });
            return _hold.Task;
        }

        TaskCompletionSource<bool> End()
        {
            var hold = _hold;
            if (hold == null) return null;
            (_hold, _recorder.Held) = (null, false);
            _send(new JObject { ["kind"] = "released" });
            return hold;
        }

        void OnArrived()
        {
            _chosen = null;
            // The held walk must not wake up in another visit. Cancelling it lets the game's own `finally` blocks run.
            End()?.SetException(new OperationCanceledException(Dropped));
            if (!_all && _cards.Count == 0) return;
            _entered = new HashSet<string>(_runtime.Entered());
            if (_runtime.DocumentStore is StoreTap) return;
            try
            {
                Set(_cards, _all);
            }
            catch (Refusal refusal)
            {
                UnityEngine.Debug.LogWarning(refusal.Message);
                Set(new string[0], all: false);
            }
        }
    }

    /// <summary>
    /// Wraps the game's card store. It is made at run time because IDocumentStore differs between versions of the
    /// plugin, and a class that left out LocateCardAsync would compile, and then break every jump.
    /// </summary>
    public class StoreTap : DispatchProxy
    {
        IDocumentStore _game;
        Holds _holds;

        internal static IDocumentStore Behind(IDocumentStore store) => store is StoreTap tap ? tap._game : store;

        internal static IDocumentStore Around(IDocumentStore game, Holds holds)
        {
            IDocumentStore store;
            try
            {
                store = Create<IDocumentStore, StoreTap>();
            }
            catch (Exception error)
            {
                throw new Refusal("Breakpoints need the editor or a Mono build, and not IL2CPP. " + error.Message);
            }
            var tap = (StoreTap)(object)store;
            (tap._game, tap._holds) = (game, holds);
            return store;
        }

        protected override object Invoke(MethodInfo method, object[] args)
        {
            var card = method.Name == "LoadCardAsync" ? args[1] : method.Name == "LocateCardAsync" ? args[0] : null;
            if (!(card is string) || method.ReturnType.BaseType != typeof(Task)) return method.Invoke(_game, args);
            // Named in code, and not in text, so that a build does not strip it.
            Func<string, MethodInfo, object[], Task<object>> anyLoad = Load<object>;
            var load = anyLoad.Method.GetGenericMethodDefinition().MakeGenericMethod(method.ReturnType.GetGenericArguments());
            return load.Invoke(this, new[] { card, method, args });
        }

        async Task<T> Load<T>(string card, MethodInfo method, object[] args)
        {
            await _holds.Pass(card, byJump: method.Name == "LocateCardAsync");
            return await (Task<T>)method.Invoke(_game, args);
        }
    }
}
